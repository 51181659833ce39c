"""The roles that a column can play, and the headers by which each is recognised."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from ratings.engine.vocabulary import Kind
from ratings.importing.entries import Row
from ratings.importing.languages import translate_headers

ROLES = {
    "date": "Date",
    "time": "Time of day",
    "player1": "First side",
    "player2": "Second side",
    "winner": "Winner",
    "loser": "Loser",
    "score1": "First side's score",
    "score2": "Second side's score",
    "result": "Result, or sets",
    "draw": "Drawn or not",
    "players": "All the players",
    "finishers": "Players, best first",
    "match": "Match, with a row per player",
    "player": "Player, with a row each",
    "team": "Player's team",
    "substitute": "Substitute or not",
    "part": "Part of the match played",
    "party": "Player's party",
    "place": "Place",
    "points": "Points",
    "id": "Match ID",
    "event": "Event",
    "round": "Round",
    "number": "Match number",
    "neutral": "Neutral ground",
    "kind": "Kind",
    "status": "Status, which may leave a row out",
    "duration": "Duration",
    "handicap1": "First side's or winner's handicap",
    "handicap2": "Second side's or loser's handicap",
    "rating1": "First side's or winner's rating",
    "rating2": "Second side's or loser's rating",
    "rating": "Starting rating",
    "deviation": "Its deviation",
    "ignore": "Ignore",
}
SIDES = ("player1", "player2", "winner", "loser")
#: The roles that several columns can share.
SEVERAL = (*SIDES, "result", "players", "finishers", "place", "points", "ignore")

#: By role, its columns' indexes.
Columns = dict[str, list[int]]

_WHO = "(?:player|team|side|name|user|username|competitor|opponent|contestant|model|p)"
_WHOS = _WHO + "{0,3}"
_FIRST = "(?:1|a|one|first|home|host|white|red|left|challenger)"
_SECOND = "(?:2|b|two|second|away|guest|visitors?|visiting|black|blue|right|opponent|defender)"
_SCORE = "(?:scores?|goals?|points?|pts|games|sets|legs|frames|runs|result)"
_HANDICAP = "(?:handicap|hcp|hcap)"
_RATING = "(?:elo|rating|rtg|mmr)"
_NUMBER = "(?:no|nr|num|number)"
_MATCH = "(?:match|game)?"
_CONTEST = "(?:match|game|race|heat|session|play|table)"
_PERSON = "(?:player|driver|racer|rider|runner|athlete|competitor|participant|user|bot|member)"
_SECONDS, _MINUTES = "(?:s|secs?|seconds)", "(?:m|mins?|minutes)"
_PARTNER = "(?:partner|teammate)"
_POSITION = "(?:attack(?:er)?|[od]e?ff?en[cs]e|defender|forward|front|back|goalie|keeper|striker)"


def _of(side: str, what: str) -> str:
    who = f"{_WHO}?{side}{_WHO}?s?"
    return f"{who}{what}|{what}{who}|{_WHO}{what}{side}"


def _naming(side: str) -> list[str]:
    return [f"player{side}(name)?", f"(?!.$){_WHOS}{side}{_WHOS}", _of(side, "id")]


def _members(word: str, mark: str = "") -> str:
    side = f"(team)?({word})(team)?" + (f"|(team|side|t|player|p){mark}" if mark else "")
    member = f"{_WHO}?[1-9ab]|{_POSITION}|{_PARTNER}"
    marked = f"|{_PARTNER}{mark}|(?=[ab]){mark}[1-9]" if mark else ""
    return f"(({side})s?({member})|({_POSITION}|{_PARTNER})({side}){marked})(name)?"


# For each role, patterns over squashed headers, the most telling first.
_OF_ANY_TABLE = {
    "date": [
        f"ended(at)?|{_MATCH}date(time|andtime|played)?|t(ime)?stamp|played(at|on)?",
        "(?!up).*(?<!up|th)date|date(?!ofbirth).*|finished(at)?|created(at)?|when",
    ],
    "time": [f"{_MATCH}time(ofday)?|endtime|utctime", "starttime|kickoff"],
    "player1": [*_naming(_FIRST), "(player|team|name)(name)?"],
    "player2": [*_naming(_SECOND), "(player|team|name)(name)?"],
    "winner": [
        f"{_MATCH}{_WHO}?(winner|winning|victor){_WHOS}|wonby",
        "winner(player)?id|won|winners",
    ],
    "loser": [f"{_MATCH}{_WHO}?(loo?ser|losing|defeated){_WHOS}", "loser(player)?id|lost|losers"],
    "score1": [_of(_FIRST, _SCORE) + "|s1|fthg|hg"],
    "score2": [_of(_SECOND, _SCORE) + "|s2|ftag|ag"],
    "result": [
        f"({_MATCH}|final)(result|outcome)s?|ftr|res",
        f"({_MATCH}|final|set)scores?|sets|(score)?(ft|fulltime)",
    ],
    "draw": ["(is|was)?a?(draw|drawn|tie|tied)|remis"],
    "id": [f"{_MATCH}id|idmatch"],
    "kind": [f"{_MATCH}kind", f"{_MATCH}(type|mode)"],
    "duration": [
        f"{_MATCH}(duration|length)(in)?({_SECONDS}|{_MINUTES}|h*mm(ss)?)?",
        f"(time)?(minutes|mins|seconds|secs)(played)?|time{_MINUTES}",
    ],
    "handicap1": [_of(f"({_FIRST}|winner)", _HANDICAP), _HANDICAP],
    "handicap2": [_of(f"({_SECOND}|loser)", _HANDICAP), _HANDICAP],
    "rating1": [_of(f"({_FIRST}|winner)", _RATING)],
    "rating2": [_of(f"({_SECOND}|loser)", _RATING)],
    "event": ["(event|tournament|tourney|competition)(name)?", "league|cup"],
    "round": [f"(round|rnd|rd){_NUMBER}?", "stage"],
    "number": [f"(match|game){_NUMBER}", "match|game"],
    "neutral": ["(is)?neutral(site|venue|ground|field)?"],
}
_OF_EVERY_LAYOUT = ("date", "time", "id", "kind", "duration", "event", "round", "number")
_NAME = [
    f"{_PERSON}(name)?|name{_PERSON}",
    "(full|nick|user)?name",
    f"{_PERSON}id",
    "challenger|contestant|entrant",
]
_OF_A_PLAYER_ROW = {
    "match": [f"{_CONTEST}({_NUMBER}|name)?", "(race|heat|session|play)id"],
    "player": _NAME,
    "place": ["(finish(ing)?|final)?(place|placing|placement|position|pos)|finish", "rank"],
    "points": ["(final|total)?(score|points|pts)|vp"],
    "team": ["team|side"],
    "result": ["result|outcome|won|win|winner"],
}
_OF_A_TEAM_MEMBER = {
    "substitute": ["(is)?sub(stitute)?"],
    "part": ["part(played)?|shareplayed"],
    "party": ["party(id)?"],
}
_OF_A_RATING = {
    "player": [*_NAME, "team|id"],
    "rating": [f"(start(ing)?|initial){_RATING}", f"(current|fide)?{_RATING}"],
    "deviation": ["(start(ing)?|rating)?deviation|rd"],
}
_MEMBERS = {
    "player1": _members("home|host|white|red|left", "[1a]"),
    "player2": _members("away|guest|visitor|black|blue|right", "[2b]"),
    "winner": _members("winner|winning"),
    "loser": _members("loo?ser|losing"),
}
_TIE_BREAK = "(match|super|champions)?tiebreak(er)?"
SET = f"(set|game|leg|frame)[1-9](score)?|[1-9](st|nd|rd|th)?set|{_TIE_BREAK}"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_FINISHER = (
    rf"(?:(\d+)(?:st|nd|rd|th|(?=place))|({'|'.join(_ORDINALS)}))(?:place)?|(?:place|pos|rank)(\d+)"
)

#: Headers of players beyond the two sides, as in doubles.
MORE_PLAYERS = (
    f"(p[34]|(player|name)([3-9]|three|four|c|d))(name|id)?|.*{_PARTNER}(name|[12ab])?|third|3rd"
    f"|(winner|loo?ser|home|away|red|blue|white|black|(team|side|player)[12ab]){_WHO}?2(name|id)?"
)
KIND = "|".join(_OF_ANY_TABLE["kind"])
#: The numbers by which a file may know the first side and the second.
ENTRY_NUMBERS = [_of(side, f"(?:{_NUMBER}|id|seed)") for side in (_FIRST, _SECOND)]


def squash(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header[:200]).casefold()))


def in_english(headers: Sequence[str]) -> list[str]:
    """The headers squashed, and translated where they are in a language that is known."""
    translated = translate_headers(headers)[1]
    return [translated.get(index) or squash(header) for index, header in enumerate(headers)]


class Recogniser:
    """Gives roles to the columns that the user has not `chosen`: a method for each layout."""

    def __init__(self, headers: list[str], chosen: Columns, sample: Sequence[Row]) -> None:
        self._names, self._chosen, self._sample = in_english(headers), chosen, sample
        self._translated = translate_headers(headers)[1]
        self._columns: Columns = {}

    def two_sides(self) -> Columns:
        self._start()
        # As in "Player, Score, Player, Score".
        if len(scores := self._free(_SCORE)) == 2 and len({self._names[n] for n in scores}) == 1:
            self._give("score1", scores[:1])
            self._give("score2", scores[1:])
        members = {role: self._people(self._free(_MEMBERS[role])) for role in SIDES}
        held = [index for indexes in members.values() for index in indexes]
        self._find(_OF_ANY_TABLE, but=held)
        for role, indexes in members.items():
            self._add_members(role, indexes)
        has = self._columns
        self._add_sets()
        if self._chosen.get("winner") and self._chosen.get("loser") and not self._winner_played():
            for role in {"player1", "player2", "score1", "score2", "result"} - self._chosen.keys():
                has.pop(role, None)
        if not has.get("player1"):
            self._find({"score1": [_of("winn(er|ing)", _SCORE) + "|w(score|pts)"]})
            self._find({"score2": [_of("los(er|ing)", _SCORE) + "|l(score|pts)"]})
        return self._found()

    def field(self) -> Columns:
        self._start()
        finishers = {_place_in(self._names[index]): index for index in self._free(_FINISHER)}
        players = self._free(rf"({_PERSON}|name|p)\d+(name)?")
        points = self._free(rf"({_SCORE}\d+|({_PERSON}|p)\d+{_SCORE})")
        places = self._free(rf"((place|pos|rank)\d+|({_PERSON}|p)\d+(place|pos|rank))")
        if len(players) > 2 and len(players) in (len(points), len(places)):
            self._give("players", players)
            self._give(*(("place", places) if len(places) == len(players) else ("points", points)))
        elif len(finishers) > 1 and sorted(finishers) == list(range(1, len(finishers) + 1)):
            is_named = self._people([finishers[1]])
            # Beside a result, "First" and "Second" are two sides.
            if is_named and not self._free(f"{_SCORE}.*|winner|outcome"):
                self._give("finishers", [finishers[place] for place in sorted(finishers)])
        self._find({"players": [f"{_PERSON}s|names"]})
        self._find({role: _OF_ANY_TABLE[role] for role in (*_OF_EVERY_LAYOUT, "winner")})
        return self._found()

    def player_rows(self) -> Columns:
        self._start()
        self._find(_OF_A_PLAYER_ROW)
        if self._columns.get("team"):
            self._find(_OF_A_TEAM_MEMBER)
        # "Time" is how long a runner took, and a bare "ID" may be the row's or the player's.
        roles = ("date", "kind", "duration", "event", "round")
        self._find(
            {role: _OF_ANY_TABLE[role] for role in roles} | {"id": ["(match|game)id|idmatch"]}
        )
        return self._found()

    def ratings(self) -> Columns:
        self._start()
        self._find(_OF_A_RATING)
        return self._found()

    def _start(self) -> None:
        self._columns = dict(self._chosen)

    def _found(self) -> Columns:
        return {role: indexes for role, indexes in self._columns.items() if indexes}

    def _free(self, pattern: str) -> list[int]:
        taken = {index for indexes in self._columns.values() for index in indexes}
        named = enumerate(self._names)
        return [
            index for index, name in named if index not in taken and re.fullmatch(pattern, name)
        ]

    def _give(self, role: str, indexes: list[int]) -> None:
        if indexes:
            self._columns.setdefault(role, indexes)

    def _find(self, patterns: Mapping[str, list[str]], but: Sequence[int] = ()) -> None:
        for role, choices in patterns.items():
            fitting = [n for pattern in choices for n in self._free(pattern) if n not in but]
            fitting.sort(key=self._translated.__contains__)  # "Data" is no date beside "Date".
            if role == "kind":
                fitting = list(filter(self._has_kinds, fitting))
            self._give(role, fitting[:1])

    def _add_sets(self) -> None:
        """Numbered sets join one that the user named. With a tie-break too, the user is asked."""
        own = self._columns.get("result")
        sets = [n for n in self._free(SET) if self._has(n, r"\d\s*[-–:/]\s*\d")]
        is_numbered = [not re.fullmatch(_TIE_BREAK, self._names[n]) for n in sets]
        if own is None and any(is_numbered):
            self._columns["result"] = sets
        elif own and re.fullmatch(SET, self._names[own[0]]) and all(is_numbered):
            self._columns["result"] = sorted(own + sets)

    def _winner_played(self) -> bool:
        """False if the first and second sides are others than the winners, such as their teams."""
        sides = [*self._columns.get("player1", ()), *self._columns.get("player2", ())]
        winner = self._columns["winner"][0]
        rows = [row for _, row in self._sample if len(row) > max(winner, *sides, 0)]
        return not sides or any(squash(r[winner]) == squash(r[n]) for r in rows for n in sides)

    def _add_members(self, role: str, members: list[int]) -> None:
        """Partners join their side even if the user named only one of its columns."""
        own = self._columns.get(role)
        if members and own != []:
            # Beside a full list of members, the side's own column is the name of the team.
            is_full = len(members) > 1 and not self._names[members[0]].endswith("2")
            kept = [] if is_full and role not in self._chosen else own or []
            self._columns[role] = sorted(kept + members)

    def _has(self, index: int, pattern: str) -> bool:
        cells = (cell for _, row in self._sample for cell in row[index : index + 1])
        return any(re.search(pattern, cell) for cell in cells)

    def _people(self, indexes: list[int]) -> list[int]:
        """These columns, if they hold names or long IDs. "Home 1" may be a first half's score."""
        named = [n for n in indexes if not self._sample or self._has(n, r"[^\W\d]|\d{4}")]
        return [n for n in indexes if n in named or (named and not self._has(n, r"\d"))]

    def _has_kinds(self, index: int) -> bool:
        """A "type" is as likely to be "Singles" or "Friendly", which are not ours to judge."""
        kinds = rf"(?i)^\W*({'|'.join(Kind)})\W*$"
        return self._names[index].endswith("kind") or self._has(index, kinds)


def _place_in(header: str) -> int:
    word = "".join(re.findall(_FINISHER, header)[0])
    return int(word) if word.isdecimal() else _ORDINALS.index(word) + 1
