"""Staff's doors. Importing a module registers its pages."""

from ratings.admin import (  # noqa: F401
    audit,
    events,
    games,
    keys,
    matches,
    players,
    site_settings,
)
