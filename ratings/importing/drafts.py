"""The format that an import is to create: a preset's rules, in the shape of the file's matches."""

from ratings.engine.moments import BEGINNING
from ratings.engine.presets import PRESETS
from ratings.engine.rulebook import Rulebook
from ratings.formats.registry import check_slug, get_format, split_path
from ratings.formats.typed_rules import get_preset, with_changes
from ratings.importing.entries import Reading
from ratings.messages.message import Joined, Message, Named
from ratings.messages.refusals import NotFound, Refusal
from ratings.models import Format, Game


def format_or_draft(path: str, preset: str | None) -> Format:
    """A draft is not saved until the import is stored."""
    rules = get_preset(preset) if preset else None
    game, slug = split_path(path)
    try:
        return get_format(game, slug)
    except NotFound as missing:
        if not rules:
            raise Refusal(
                "format_needs_preset",
                "{missing} Create it with {preset} and one of {presets}.",
                missing=missing.message,
                preset=Named("preset"),
                presets=Joined(list(PRESETS)),
            ) from None
    check_slug(game, "game")
    check_slug(slug, "format")
    draft = Format(game=Game.objects.filter(slug=game).first() or Game(slug=game), slug=slug)
    draft.set_rulebook(Rulebook([(BEGINNING, rules)]))
    return draft


def fit_to_file(draft: Format, reading: Reading) -> None:
    lineups = reading.side_sizes()
    duels = sum(len(entry.entrants) == 2 for entry in reading.entries)
    # The export of a 1v1 format may hold a few crowds, which it never counted.
    if not reading.has_typed_names and duels > lineups.total():
        return
    shapes = {(2, 1)} if duels else set()
    for sizes in lineups:
        if len(sizes) > 1 and len(set(sizes)) == 1:
            shapes.add((len(sizes), min(sizes)))
    if shapes - {(2, 1)}:
        sides, size = ([min(numbers), max(numbers)] for numbers in zip(*shapes, strict=True))
        rules = with_changes(draft.rules, {"sides": sides, "team_size": size})
        draft.set_rulebook(Rulebook([(BEGINNING, rules)]))
        sides_span, size_span = (Joined(sorted(set(span)), " to ") for span in (sides, size))
        reading.notes.append(
            Message(
                "new_format_shape",
                "The new format is for {sides} sides of {size}.",
                sides=sides_span,
                size=size_span,
            )
        )
