"""All that is stored about one player, as JSON can hold it."""

from collections.abc import Sequence
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.dispatch import Signal
from typing_extensions import TypedDict

from ratings.matches.reading import describe_fixtures, describe_matches
from ratings.matches.shapes import MatchView
from ratings.models import (
    AuditEntry,
    ClaimRequest,
    Format,
    Game,
    Player,
    PlayerName,
    Scope,
    StatTotal,
    Strength,
)
from ratings.models.accounts import AccountLanguage
from ratings.models.fixtures import Fixture
from ratings.tables.stats import total_from

#: The lists in an export, such as `standings`, by name.
Sections = dict[str, list[dict[str, Any]]]

#: With the `player`, the keys of their `identities`, and the `formats` wanted. The apps above
#: `ratings` answer with `Sections`.
player_exported = Signal()

_MATCHES_AT_ONCE = 1000


class FormatHistory(TypedDict):
    game: str
    format: str
    matches: list[MatchView]


class PlayerExport(TypedDict):
    """`records` has a list for each other kind of thing, such as `standings` and `tickets`."""

    player: str
    name: str
    ai_level: int | None
    owner: str | None
    hidden: bool
    tags: dict[str, str]
    has_account: bool
    formats: list[FormatHistory]
    records: Sections


def all_about(
    player: Player, *, game: Game | None = None, with_metadata: bool = False
) -> PlayerExport:
    """In one game, or without one in all of them, and then with their account."""
    formats = list((game.formats if game else Format.objects).select_related("game"))
    identities = [player.pk, *player.aliases.values_list("pk", flat=True)]
    sections = _sections(player, identities, formats, game)
    if player.user and not game:
        sections |= account_sections(player.user)
    for _, more in player_exported.send(
        Player, player=player, identities=identities, formats=formats
    ):
        sections |= cast(Sections, more)
    histories = (_history(player, format, with_metadata) for format in formats)
    return {
        "player": player.external_id,
        "name": player.name,
        "ai_level": player.ai_level,
        "owner": player.owner.external_id if player.owner else None,
        "hidden": player.hidden,
        "tags": player.tags or {},
        "has_account": player.user_id is not None,
        "formats": [history for history in histories if history["matches"]],
        "records": sections,
    }


def listed(rows: QuerySet, fields: str, **renamed: Any) -> list[dict[str, Any]]:
    """These fields of each row. `renamed` are those of other tables, by the names to give them."""
    columns = renamed | {name: name for name in fields.split()}
    return [dict(zip(columns, row, strict=True)) for row in rows.values_list(*columns.values())]


def in_format(path: str = "format") -> dict[str, str]:
    return {"game": f"{path}__game__slug", "format": f"{path}__slug"}


def in_scope(path: str = "scope") -> dict[str, str]:
    return {**in_format(f"{path}__format"), "season": f"{path}__slug"}


def _history(player: Player, format: Format, with_metadata: bool) -> FormatHistory:
    seats = player.participations.filter(format=format).order_by("ended_at", "match_id")
    keys = list(dict.fromkeys(seats.values_list("match", flat=True)))
    unplayed = Fixture.objects.of_player(player.pk).filter(format=format).order_by("pk")
    matches = describe_fixtures(format, [fixture for fixture in unplayed if not fixture.match_id])
    for start in range(0, len(keys), _MATCHES_AT_ONCE):
        some = keys[start : start + _MATCHES_AT_ONCE]
        matches += describe_matches(format, some, with_metadata=with_metadata)
    return {"game": format.game.slug, "format": format.slug, "matches": matches}


def _sections(
    player: Player, identities: list[int], formats: Sequence[Format], game: Game | None
) -> Sections:
    actions = AuditEntry.objects.filter(player__in=identities)
    aliases, ais = player.aliases.all(), player.ais.all()
    if game:
        general = actions.filter(format=None).values_list("pk", "details")  # a ban names its game
        here = [pk for pk, details in general if details.get("game") in (None, game.slug)]
        actions = actions.filter(format__in=formats) | actions.filter(pk__among=here)
        aliases, ais = aliases.filter(introduced_by=game), ais.filter(introduced_by=game)
    named = PlayerName.objects.filter(player__in=[player.pk, *(alias.pk for alias in aliases)])
    if game:
        named = named.filter(
            Q(imported_by__format__game=game) | Q(imported_by=None, player__introduced_by=game)
        )
    sections = {
        "earlier_names": listed(
            named.exclude(name=player.name).order_by("name").distinct(), "name"
        ),
        "aliases": listed(aliases, "name", player="external_id"),
        "ais": listed(ais, "name ai_level", player="external_id"),
        "standings": listed(
            player.standings.filter(scope__format__in=formats),
            "rating deviation played wins losses draws peak streak best_streak last_played_at",
            **in_scope(),
        ),
        "strengths": listed(
            Strength.objects.filter(
                fit__scope__format__in=formats, number=F("fit__number"), player=player
            ),
            "strength margin played",
            **in_scope("fit__scope"),
        ),
        "stats": listed(
            StatTotal.objects.filter(
                scope__in=Scope.objects.filter(format__in=formats), player=player
            ),
            "matches",
            stat="name",
            total="billionths",
            **in_scope(),
        ),
        "starting_ratings": listed(
            player.starting_ratings.filter(format__in=formats), "rating deviation", **in_format()
        ),
        "notices": listed(
            player.notices.filter(scope__format__in=formats),
            "created_at causes amount rating_before rating_after",
            **in_scope(),
        ),
        # Not the reasons, which are staff's own notes and may be about others.
        "corrections": listed(actions, "created_at action", **in_format()),
    }
    for row in (*sections["standings"], *sections["starting_ratings"]):
        row["deviation"] = row["deviation"] and row["deviation"] / 100
    for row in sections["stats"]:
        row["total"] = total_from(row["total"])
    return sections


def account_sections(user: User) -> Sections:
    own = User.objects.filter(pk=user.pk)
    addresses = user.emailaddress_set.all()  # type: ignore[attr-defined]
    connections = user.socialaccount_set.all()  # type: ignore[attr-defined]
    return {
        "account": listed(own, "username email first_name last_name date_joined last_login"),
        "language": listed(AccountLanguage.objects.filter(user=user), "language is_chosen"),
        "email_addresses": listed(addresses, "email verified"),
        "connections": listed(connections, "provider uid date_joined last_login extra_data"),
        "record_requests": listed(
            ClaimRequest.objects.filter(user=user), "created_at", player="player__external_id"
        ),
    }
