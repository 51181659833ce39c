"""Staff's doors. Importing a module registers its pages."""

from ratings.admin import events, site_settings

__all__ = ["events", "site_settings"]
