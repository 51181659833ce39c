"""Staff's doors to seasons. Importing a module registers its pages."""

from seasons.admin import season_admin  # noqa: F401
