"""Staff's doors. Importing a module registers its pages."""

from ratings.admin import (  # noqa: F401
    audit,
    claim_requests,
    events,
    games,
    imports,
    jobs,
    keys,
    matches,
    players,
    site_settings,
    starting_ratings,
)
