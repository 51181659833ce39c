"""Sorts the items of a tool's file into a table's rows, and those that are skipped or bad."""

from collections import Counter
from collections.abc import Iterator

from ratings.engine.memo import Memo
from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import excerpt, tidy
from ratings.importing.entries import Reading, Row
from ratings.importing.limits import check_rows
from ratings.importing.options import EVERY_GAME
from ratings.importing.tools.items import Played, Skipped, ToolFile
from ratings.messages.message import Joined, Message, Setting
from ratings.messages.refusals import Refusal

_GAMES_SHOWN = 40


class Sorter:
    """`only` is the game or variant that the user chose, if any."""

    def __init__(self, file: ToolFile, only: str) -> None:
        self._file, self._only = file, only
        self._left_out = Reading()

    def rows(self) -> Iterator[Row]:
        """A table is read more than once, so only a pass that reaches the end is counted."""
        left_out, notes, games = Reading(), dict[str, Message](), Counter[str]()
        keys, wanted = Memo(tidy), tidy(self._only)
        for count, item in enumerate(self._file.items(), 1):
            check_rows(count)
            if isinstance(item, Played):
                games[item.game] += 1
                if item.game and wanted not in ("", EVERY_GAME, keys[item.game]):
                    left_out.skipped[Skipped.OTHER_GAME.value] += 1
                elif isinstance(item.rows, BadRow):
                    left_out.bad_rows.append(item.rows)
                else:
                    yield from ((item.line, row) for row in item.rows)
            elif isinstance(item, BadRow):
                left_out.bad_rows.append(item)
            elif isinstance(item, Message):
                notes[item.code] = item
            elif item is Skipped.FIXTURE:
                left_out.fixtures += 1
            else:
                left_out.skipped[item.value] += 1
        self._check_choice(games)
        left_out.notes += notes.values()
        self._left_out = left_out

    def complete(self, reading: Reading) -> Reading:
        """Add to a table's reading all that was no row of it."""
        reading.bad_rows += self._left_out.bad_rows
        reading.fixtures += self._left_out.fixtures
        reading.skipped += self._left_out.skipped
        reading.notes += self._left_out.notes
        return reading

    def _check_choice(self, games: Counter[str]) -> None:
        keys, wanted = {tidy(game) for game in games if game}, tidy(self._only)
        if not keys or wanted in (*keys, EVERY_GAME) or (not wanted and len(keys) == 1):
            return
        commonest = games.most_common(_GAMES_SHOWN)
        listed = [f"{excerpt(game)!r} ({count:,})" for game, count in commonest]
        choices = Joined(listed + ["…"] * (len(games) > _GAMES_SHOWN))
        if wanted:
            raise Refusal(
                "no_such_game_in_file",
                "The file has no matches of {name!r}. Choose from {choices}.",
                name=excerpt(self._only),
                choices=choices,
                field="only",
            )
        raise Refusal(
            "several_games_in_file",
            "The file has matches of several games or variants: {choices}. Import each into a "
            "format of its own, as in {example}, or rate them together with {together}.",
            choices=choices,
            example=Setting("only", commonest[0][0][:200]),
            together=Setting("only", EVERY_GAME),
            field="only",
        )
