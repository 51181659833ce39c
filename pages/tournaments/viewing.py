"""A tournament as one visitor sees it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Member, Status, System, Tournament
from matchmaking.tournaments.organisers import may_organise
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import EntrantRow, Scoreboard
from pages.layout.namesakes import distinct_names
from pages.layout.navigation import Link
from ratings.formats.registry import get_format
from ratings.models.fields import fold_name

PAGE_SIZE = 50


def tournament_at(game: str, format: str, id: str) -> Tournament:
    return get_tournament(get_format(game, format), id)


class Viewing:
    def __init__(self, tournament: Tournament, user: User | AnonymousUser) -> None:
        self.tournament, self.board = tournament, Scoreboard(tournament)
        self.url = tournament.get_absolute_url()
        self.player, self.is_organiser = getattr(user, "player", None), may_organise(user)
        self.has_begun = tournament.status != Status.REGISTERING
        self.is_over = tournament.status == Status.FINISHED
        self.is_social = tournament.system == System.SOCIAL
        entrants = self.board.entrants.values()
        names = distinct_names({one.id: one.name for row in entrants for one in row.players})
        for row in entrants:
            row.players[:] = (one._replace(name=names[one.id]) for one in row.players)

    @cached_property
    def own(self) -> EntrantRow | None:
        """The visitor's entry. After a merge they can have a withdrawn one as well."""
        key = self.player and self.player.pk
        theirs = (row for row in self.board.entrants.values() if key in _player_keys(row))
        return min(theirs, key=lambda row: (row.is_withdrawn, row.id), default=None)

    @cached_property
    def hidden(self) -> set[int]:
        """The entrants who are left out of lists and ranks. As in a match, pairings name them."""
        if self.is_organiser:
            return set()
        members = Member.objects.filter(entrant__tournament=self.tournament, player__hidden=True)
        players = set(members.values_list("player", flat=True))
        rows = self.board.entrants.values() if players else ()
        return {row.id for row in rows if players >= _player_keys(row) and row != self.own}

    @cached_property
    def listed(self) -> list[EntrantRow]:
        return [row for row in self.board.entrants.values() if row.id not in self.hidden]

    @cached_property
    def views(self) -> dict[str, str]:
        """The labels of the parts that its page has now."""
        views = {}
        if self.has_begun:
            views["pairings"] = _("Pairings")
            if self.tournament.is_knockout:
                views["bracket"] = _("Bracket")
            views["standings"] = _("Standings")
            if not self.tournament.is_knockout:
                views["crosstable"] = _("Crosstable")
        return views | {"entrants": _("Entrants")}

    @property
    def usual_view(self) -> str:
        if self.is_over:
            return "bracket" if self.tournament.is_knockout else "standings"
        return next(iter(self.views))

    def context(self, here: str = "") -> dict[str, Any]:
        """What the frame of each of its pages needs."""
        tabs = [
            Link(label, f"{self.url}?view={view}", view == here)
            for view, label in self.views.items()
        ]
        if self.is_organiser:
            tabs.append(Link(_("Organise"), f"{self.url}organise/", here == "organise"))
        tournament = self.tournament
        return {
            "viewing": self,
            "tournament": tournament,
            "format": tournament.format,
            "base": self.url,
            "tabs": tabs,
        }


def one_page(
    request: HttpRequest,
    rows: Sequence[Any],
    entrants_in: Callable[[Any], Iterable[EntrantRow]],
    size: int = PAGE_SIZE,
) -> dict[str, Any]:
    """The rows that the address asks for, by `page` or `all`, and by a name in `q`."""
    search, is_long = request.GET.get("q", "").strip(), len(rows) > size
    if wanted := fold_name(search):
        rows = [row for row in rows if any(wanted in _names(one) for one in entrants_in(row))]
    paginator = Paginator(rows, max(len(rows), 1) if "all" in request.GET else size)
    page = paginator.get_page(request.GET.get("page"))
    return {
        "rows": page.object_list,
        "page": page.number,
        "pages": paginator.num_pages,
        "search": search,
        "is_searchable": is_long or bool(search),
    }


def side_name(side: Iterable[EntrantRow]) -> str:
    return " & ".join(one.name for one in side)


def _player_keys(row: EntrantRow) -> set[int]:
    return {one.key for one in row.players}


def _names(row: EntrantRow) -> str:
    return fold_name(" ".join([row.team_name or "", *(one.name for one in row.players)]))
