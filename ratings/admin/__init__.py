"""Staff's doors. Importing a module registers its pages."""

from ratings.admin import (  # noqa: F401
    audit,
    events,
    games,
    imports,
    jobs,
    keys,
    matches,
    players,
    record_requests,
    site_settings,
    starting_ratings,
)
