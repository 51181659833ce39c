"""Telling which players a file's names mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from ratings.corrections.anonymising import ANONYMOUS_NAME
from ratings.engine.memo import Memo
from ratings.importing.cells import tidy
from ratings.importing.entries import BadRow, Entry, Reading
from ratings.importing.namesakes import match_members
from ratings.importing.options import Answer
from ratings.matches.checked import Entrant
from ratings.models import Format, Participant, Player
from ratings.models.players import ANONYMOUS_ID, SELF_REGISTERED

#: With more names than this, chance alone makes many alike, and a list of them helps nobody.
_MOST_NAMES_COMPARED = 20_000
_SHORTEST_MISSPELLING = 5


def match_typed_names(reading: Reading, members: Answer) -> None:
    """Turn each name into a player's ID. A new player takes the file's first spelling."""
    typed = dict.fromkeys(entrant.player for entry in reading.entries for entrant in entry.entrants)
    typed |= dict.fromkeys(filed.entrant.player for filed in reading.starts)
    placeholders = {name for names in reading.placeholders.values() for name in names}
    exact, by_id, by_name = _candidates(typed.keys() | placeholders)
    known = {name for name in placeholders if tidy(name) in by_id or tidy(name) in by_name}
    _skip_placeholders(reading, known)
    ids: dict[str, str] = {}
    doubts: dict[str, str] = {}
    newcomers: dict[str, str] = {}
    for name in typed:
        if name in exact:
            continue
        key = tidy(name)
        candidates = sorted((by_id.get(key) or by_name.get(key) or {}).values())
        if len(candidates) > 1:
            listed = " or ".join(map(repr, candidates[:5]))
            doubts[name] = f"{name!r} could be the player {listed}: write the ID exactly"
        elif (player := candidates[0] if candidates else newcomers.setdefault(key, name)) != name:
            ids[name] = player
    ids |= match_members([name for name in typed if tidy(name) in newcomers], members)

    if doubts:
        causes = ((e.line, doubts.get(s.player)) for e in reading.entries for s in e.entrants)
        reading.reject([BadRow(line, "", cause) for line, cause in causes if cause])
    _rename(reading.entries, ids, keep_names=True)
    starts, reading.starts = reading.starts, []
    for filed in starts:
        if (name := filed.entrant.player) not in doubts:
            entrant = filed.entrant._replace(player=ids.get(name, name))
            reading.starts.append(filed._replace(entrant=entrant))
        elif filed.seen_at is None:
            reading.bad_rows.append(BadRow(filed.line, "", doubts[name]))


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
    typed: Collection[str],
) -> tuple[set[str], dict[str, dict[int, str]], dict[str, dict[int, str]]]:
    """The names that are IDs as they stand, and the players whose ID or name is like one."""
    keys = set(map(tidy, typed))
    exact: set[str] = set()
    by_id: dict[str, dict[int, str]] = defaultdict(dict)
    by_name: dict[str, dict[int, str]] = defaultdict(dict)
    everyone = Player.objects.values_list("pk", "merged_into", "external_id", "name")
    for own_pk, merged_into, external_id, name in everyone.iterator(5000):
        pk = merged_into or own_pk
        if external_id in typed:
            exact.add(external_id)
        if (key := tidy(external_id)) in keys:
            by_id[key][pk] = external_id
        elif (key := tidy(name)) in keys and _goes_by_name(external_id):
            by_name[key][pk] = external_id
    return exact, by_id, by_name


def _goes_by_name(external_id: str) -> bool:
    """Anyone can sign up under a champion's name, and must not get their results by it."""
    return not external_id.startswith((SELF_REGISTERED, ANONYMOUS_ID))


def keep_anonymous(format: Format, entries: Mapping[str, Entry], strangers: set[str]) -> set[str]:
    """The unknown names that sat in anonymised players' seats, and now mean those players."""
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
    return set(ids)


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
