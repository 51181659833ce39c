"""How the apps above `ratings` hear of what befalls a player, inside the same transaction."""

from django.dispatch import Signal

#: With the surviving `player`, and `now`.
players_merged = Signal()
#: With the `player`, `now`, and a `redaction` that knows their old names and IDs.
player_anonymised = Signal()
