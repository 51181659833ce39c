"""Signals through which higher layers hear of changes that lower layers make.

Those about players are sent inside the transaction that makes the change.
"""

from django.dispatch import Signal

#: With the surviving `player`, and `now`.
players_merged = Signal()
#: With the `player`, `now`, and a `redaction` that knows their old names and IDs.
player_anonymised = Signal()
#: With the `match`, and `players`: by seat, the keys of those whom a fix has put in others' places.
players_replaced = Signal()
#: With the `user` who asked, whether staff `approved`, and `now`.
claim_request_answered = Signal()
#: With the `format` and `now`, under its ladder's lock and outside any transaction.
unfinished_import_found = Signal()
