"""Finding and creating games and formats."""

import re
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext

from ratings.engine.moments import BEGINNING
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.matches.schema import has_control_characters
from ratings.messages.refusals import Conflict, NotFound, Refusal
from ratings.models import Format, Game, Scope, Settlement
from ratings.models.lookups import find_format
from ratings.tables.versions import new_version

MAX_NAME_LENGTH = 100
_SLUG = re.compile(r"[-a-zA-Z0-9_]{1,50}")
_ALL_TIME = {"slug": Scope.ALL_TIME, "name": Scope.ALL_TIME_NAME}


def is_slug(text: str) -> bool:
    return _SLUG.fullmatch(text) is not None


def check_slug(slug: str, field: str) -> None:
    if not is_slug(slug):
        raise Refusal(
            "bad_slug",
            "{slug!r} is not a valid {kind}: use 1 to 50 letters, digits, - or _.",
            slug=slug,
            kind=field,
            field=field,
        )


def check_name(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH or has_control_characters(name):
        raise Refusal(
            "bad_name",
            gettext("A name is up to {most} characters, on one line."),
            most=MAX_NAME_LENGTH,
            field="name",
        )


def title_of(slug: str) -> str:
    return re.sub(r"[-_]", " ", slug).title()


def split_path(path: str) -> tuple[str, str]:
    game, slash, format = path.partition("/")
    if not slash:
        raise Refusal(
            "bad_format_path",
            "Name the format as GAME/FORMAT, such as chess/blitz, not {path!r}.",
            path=path,
        )
    return game, format


def get_game(slug: str) -> Game:
    if is_slug(slug) and (game := Game.objects.filter(slug=slug).first()):
        return game
    raise NotFound("no_such_game", gettext("There is no game {game!r}."), game=slug, field="game")


def get_format(game: str, slug: str) -> Format:
    if is_slug(game) and is_slug(slug) and (format := find_format(game, slug)):
        return format
    raise NotFound(
        "no_such_format",
        gettext("There is no format {format!r}."),
        format=f"{game}/{slug}",
        field="format",
    )


@transaction.atomic
def create_format(*, game: str, slug: str, rules: Rules, now: datetime, name: str = "") -> Format:
    """Create a format, and its game if that is new. It joins the game's seasons."""
    check_slug(game, "game")
    check_slug(slug, "format")
    check_name(name)
    # The lock keeps a season that is being created from missing this format.
    games = Game.objects.select_for_update(no_key=True)
    owner, _ = games.get_or_create(slug=game, defaults={"name": title_of(game)})
    if owner.formats.filter(slug=slug).exists():
        raise Conflict(
            "format_exists",
            "The format {format} already exists.",
            format=f"{game}/{slug}",
            field="format",
        )
    format = Format(game=owner, slug=slug, name=name or title_of(slug))
    format.set_rulebook(Rulebook([(BEGINNING, rules)]))
    format.save()
    Settlement.objects.create(
        format=format,
        decayed_until=now,
        ranked_from=rules.ranked_from,
        has_tags=Settlement.objects.filter(has_tags=True).exists(),
    )
    new_version(format.pk)
    # Every format of a game has the same scopes, so any one of the others is the pattern.
    pattern = Scope.objects.filter(format=owner.formats.exclude(pk=format.pk).first())
    scopes = pattern.values("slug", "name", "starts_at", "ends_at") or [_ALL_TIME]
    Scope.objects.bulk_create(Scope(format=format, **scope) for scope in scopes)
    return format
