"""The choice of a tag's table, which is kept in the URL."""

from typing import NamedTuple

from ratings.models import Board, Format
from ratings.players.tags import split_label
from ratings.tables.by_tag import TagTable, largest_tags
from seasons.tables import Choice

MOST_OFFERED = 300


class Tag(NamedTuple):
    label: str  # such as `country:NO`
    players: int = 0

    def __str__(self) -> str:
        return ": ".join(split_label(self.label))

    @property
    def name(self) -> str:
        return split_label(self.label)[0]


class TagPicker(NamedTuple):
    offered: list[Tag]
    chosen: Tag | None
    is_cut_short: bool


def tag_picker(format: Format, choice: Choice, *, ai: bool) -> TagPicker:
    board, table = Board.AIS if ai else Board.HUMANS, choice.table
    largest = []
    if format.has_tags:
        largest = largest_tags(choice.scope.pk, choice.revision, board, MOST_OFFERED + 1)
    offered = {Tag(*row) for row in largest[:MOST_OFFERED]}
    chosen = Tag(table.tag, table.count()) if isinstance(table, TagTable) else None
    if chosen and all(tag.label != chosen.label for tag in offered):
        offered.add(chosen)
    in_order = sorted(offered, key=lambda tag: (tag.name, tag.label.casefold()))
    return TagPicker(in_order, chosen, len(largest) > MOST_OFFERED)
