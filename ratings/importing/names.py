"""Telling which players a file's names mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from ratings import db
from ratings.corrections.redaction import ANONYMOUS_NAME
from ratings.engine.memo import Memo
from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import tidy
from ratings.importing.entries import Entry, Reading, in_chunks
from ratings.importing.namesakes import match_members, self_named_players
from ratings.importing.options import SameOrDifferent
from ratings.matches.checked import Entrant
from ratings.messages.message import Joined, Message
from ratings.models import Format, Import, Participant, Player, PlayerName
from ratings.models.players import ANONYMOUS_ID, SELF_REGISTERED
from ratings.players.identities import StoredPlayer, find_players

#: With more names than this, chance alone makes many alike, and a list of them helps nobody.
_MOST_NAMES_COMPARED = 20_000
_SHORTEST_MISSPELLING = 5


_IMPORTED_NAMES = db.Bulk(PlayerName, "player_id name imported_by_id")

#: By a tidied name, the players whom it may mean: each one's ID, by their key.
_Bearers = dict[str, dict[int, str]]


def match_typed_names(format: Format, reading: Reading, members: SameOrDifferent) -> dict[str, str]:
    """Turn each name into a player's ID. A new player takes the file's first spelling.

    Returns the names for the format to remember, with their players' IDs.
    """
    typed = dict.fromkeys(entrant.player for entry in reading.entries for entrant in entry.entrants)
    typed |= dict.fromkeys(filed.entrant.player for filed in reading.starts)
    placeholders = {name for names in reading.placeholders.values() for name in names}
    exact, remembered, by_id, by_name = _candidates(format, typed.keys() | placeholders)

    def bearers(key: str) -> list[str]:
        return sorted((remembered.get(key) or by_id.get(key) or by_name.get(key) or {}).values())

    _skip_placeholders(reading, {name for name in placeholders if bearers(tidy(name))})
    ids: dict[str, str] = {}
    doubts: dict[str, Message] = {}
    newcomers: dict[str, str] = {}
    for name in typed:
        if name in exact:
            continue
        candidates = bearers(key := tidy(name))
        if len(candidates) > 1:
            listed = Joined([repr(candidate) for candidate in candidates[:5]], " or ")
            doubts[name] = Message(
                "name_of_several_players",
                "{name!r} could be the player {players}: write the ID exactly",
                name=name,
                players=listed,
            )
        elif (player := candidates[0] if candidates else newcomers.setdefault(key, name)) != name:
            ids[name] = player
    ids |= match_members([name for name in typed if tidy(name) in newcomers], members)

    if doubts:
        causes = ((e.line, doubts.get(s.player)) for e in reading.entries for s in e.entrants)
        reading.reject([BadRow(line, "", cause) for line, cause in causes if cause])
    starts, reading.starts = reading.starts, []
    for filed in starts:
        if (name := filed.entrant.player) not in doubts:
            reading.starts.append(filed)
        elif filed.seen_at is None:
            reading.bad_rows.append(BadRow(filed.line, "", doubts[name]))
    _rename_everywhere(reading, ids)
    if reading.newcomers_are_ais:
        _make_ais(reading.entries, set(newcomers.values()))
    # An ID never changes, so a name that is one needs no remembering.
    return {
        name: player
        for name, player in ids.items()
        if (key := tidy(name)) not in remembered and key != tidy(player)
    }


def remember_typed_names(import_: Import, ids: Mapping[str, str]) -> None:
    """Call it inside a transaction. Whoever was erased since the plan was made is left out."""
    players = find_players(set(ids.values()))
    _IMPORTED_NAMES.insert(
        [(players[key].id, name, import_.pk) for name, key in ids.items() if key in players]
    )


def _skip_placeholders(reading: Reading, players: set[str]) -> None:
    """Take out the rows that name nobody, and leave only those in `reading.placeholders`."""
    reading.placeholders = skipped = {
        line: nobodies
        for line, names in reading.placeholders.items()
        if (nobodies := [name for name in names if name not in players])
    }
    if skipped:
        reading.entries = [entry for entry in reading.entries if entry.line not in skipped]
        reading.bad_rows = [bad for bad in reading.bad_rows if bad.line not in skipped]


def _candidates(
    format: Format, typed: Collection[str]
) -> tuple[set[str], _Bearers, _Bearers, _Bearers]:
    """The names that are IDs as they stand, and whom the others may mean, the surest way first."""
    keys = set(map(tidy, typed))
    exact: set[str] = set()
    remembered: _Bearers = defaultdict(dict)
    by_id: _Bearers = defaultdict(dict)
    by_name: _Bearers = defaultdict(dict)
    self_named = self_named_players()
    everyone = Player.objects.values_list("pk", "merged_into", "external_id", "name")
    for own_pk, merged_into, external_id, name in everyone.iterator(5000):
        pk = merged_into or own_pk
        if external_id in typed:
            exact.add(external_id)
        if (key := tidy(external_id)) in keys:
            by_id[key][pk] = external_id
        elif (
            (key := tidy(name)) in keys and _goes_by_name(external_id) and own_pk not in self_named
        ):
            by_name[key][pk] = external_id
    imported = PlayerName.objects.exclude(imported_by=None).values_list(
        "player", "player__merged_into", "player__external_id", "name", "imported_by__format"
    )
    for own_pk, merged_into, external_id, name, format_id in imported.iterator(5000):
        if (key := tidy(name)) in keys:
            # Another format's files may know another person by that name.
            bearers = remembered if format_id == format.pk else by_name
            bearers[key][merged_into or own_pk] = external_id
    return exact, remembered, by_id, by_name


def _goes_by_name(external_id: str) -> bool:
    """Anyone can sign up under a champion's name, and must not get their results by it."""
    return not external_id.startswith((SELF_REGISTERED, ANONYMOUS_ID))


def keep_anonymous(
    format: Format, entries: Mapping[str, Entry], strangers: set[str]
) -> dict[str, str]:
    """The unknown names that sat in anonymised players' seats, with those players' IDs."""
    anonymised = Player.objects.filter(folded_name=tidy(ANONYMOUS_NAME), name=ANONYMOUS_NAME)
    keys = anonymised.filter(external_id__startswith=ANONYMOUS_ID).values_list("pk", flat=True)
    seats = Participant.objects.filter(player__among=list(keys), format=format).values_list(
        "match__external_id", "seat", "result", "player__external_id"
    )
    ids: dict[str, str] = {}
    for match_id, seat, result, player in seats:
        if entry := entries.get(match_id):
            for entrant in (*entry.entrants[seat : seat + 1], *entry.entrants):
                if entrant.player in strangers and entrant.result == result:
                    ids.setdefault(entrant.player, player)
                    break
    _rename(entries.values(), ids, keep_names=False)
    strangers -= ids.keys()
    return ids


def follow_renames(
    format: Format,
    reading: Reading,
    stored: Iterable[Entry],
    players: Mapping[str, StoredPlayer],
    strangers: set[str],
) -> dict[str, str]:
    """The unknown names that the `stored` rows were imported under, with their players' IDs.

    A name is not remembered if its import was made by 0.2.0, or was undone while another import
    kept the rows.
    """
    rows = [entry for entry in stored if any(e.player in strangers for e in entry.entrants)]
    ids: dict[str, str] = {}
    for chunk in in_chunks(rows):
        matches = format.matches.filter(external_id__among=[entry.id for entry in chunk])
        seated = Participant.objects.filter(match__in=matches.values("pk")).values_list(
            "match__external_id", "result", "player", "player__external_id"
        )
        seats: dict[str, list] = defaultdict(list)
        for match_id, *seat in seated:
            seats[match_id].append(seat)
        own = PlayerName.objects.filter(player__among={pk for _, _, pk, _ in seated})
        earlier = {
            (merged_into or pk, tidy(name))
            for pk, merged_into, name in own.values_list("player", "player__merged_into", "name")
        }
        for entry in chunk:
            known = {players[e.player].id for e in entry.entrants if e.player in players}
            for name, result in (e[:2] for e in entry.entrants if e.player in strangers):
                fitting = {
                    pk: player
                    for ending, pk, player in seats[entry.id]
                    if ending == result and pk not in known
                }
                # A made ID is a digest of the names, so it proves that they are unchanged.
                # Under the file's own ID, the row may have been edited to name somebody else.
                if len(fitting) > 1 or not reading.has_made_ids:
                    fitting = {pk: p for pk, p in fitting.items() if (pk, tidy(name)) in earlier}
                if len(fitting) == 1:
                    ids.setdefault(name, fitting.popitem()[1])
    _rename_everywhere(reading, ids)
    strangers -= ids.keys()
    return ids


def _make_ais(entries: Iterable[Entry], players: set[str]) -> None:
    """A level that the user gave stands. Otherwise it is 0, for which no preset has a limit."""
    as_given = Memo[Entrant, Entrant](
        lambda who: who._replace(ai_level=who.ai_level or 0) if who.player in players else who
    )
    for entry in entries if players else ():
        entry.entrants = tuple([as_given[entrant] for entrant in entry.entrants])


def _rename_everywhere(reading: Reading, ids: Mapping[str, str]) -> None:
    _rename(reading.entries, ids, keep_names=True)
    reading.starts = [
        filed._replace(entrant=filed.entrant._replace(player=ids[name]))
        if (name := filed.entrant.player) in ids
        else filed
        for filed in reading.starts
    ]


def _rename(entries: Iterable[Entry], ids: Mapping[str, str], *, keep_names: bool) -> None:
    def renamed(entrant: Entrant) -> Entrant:
        if entrant.owner and entrant.owner in ids:
            entrant = entrant._replace(owner=ids[entrant.owner])
        if entrant.player in ids:
            entrant = entrant._replace(
                player=ids[entrant.player], name=entrant.name if keep_names else None
            )
        return entrant

    if ids:
        entrants = Memo(renamed)
        for entry in entries:
            entry.entrants = tuple(entrants[entrant] for entrant in entry.entrants)


def near_duplicates(newcomers: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each new name that looks like a slip for another, new or known, with that other."""
    if len(newcomers) > _MOST_NAMES_COMPARED:
        return
    known = Player.objects.filter(merged_into=None).order_by("-pk").values_list("name", flat=True)
    first_with: dict[str, str] = {}
    for name in known[:_MOST_NAMES_COMPARED] if newcomers else ():
        first_with |= dict.fromkeys(_likenesses(name), name)
    for name in newcomers:
        likenesses = _likenesses(name)
        for other in islice(filter(None, map(first_with.get, likenesses)), 1):
            yield name, other
        first_with |= dict.fromkeys(likenesses, name)


def _likenesses(name: str) -> list[str]:
    """Forms that two names share if they differ by accents, punctuation, word order or a letter."""
    bare = "".join(
        c for c in unicodedata.normalize("NFKD", tidy(name)) if not unicodedata.combining(c)
    )
    words = re.findall(r"[^\W_]+", bare) or [bare]
    joined = "".join(words)
    forms = [joined, "".join(sorted(words))]
    if _SHORTEST_MISSPELLING <= len(joined) <= 40:
        forms += (joined[:n] + joined[n + 1 :] for n, c in enumerate(joined) if n and c.isalpha())
    return forms
