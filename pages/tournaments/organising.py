"""What each of an organiser's buttons does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Max
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.reporting.people import create_guest
from matchmaking.tournaments import entering, results, rounds
from matchmaking.tournaments.advancing import holding
from matchmaking.tournaments.models import Status, Tournament
from matchmaking.tournaments.notes import dismiss_notes
from matchmaking.tournaments.pairing_job import ask_for_round
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.setup import delete_tournament
from matchmaking.tournaments.systems.sheet import PLAYED, Outcome
from pages.layout.navigation import format_url
from pages.play.buttons import no_button_pressed
from pages.tournaments.people import chosen_players, enter_players, entrant_size
from pages.tournaments.pressing import number, numbers
from ratings import db
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Player


class Organising:
    """A button's method returns the address to show next, if that is not the form's own page.

    A form may have been left open. So one that edits a list says what it showed, and only the
    difference is applied. One that changes a round says which pairings it knew of.
    """

    def __init__(self, request: HttpRequest, tournament: Tournament) -> None:
        self.request, self.posted, self.tournament = request, request.POST, tournament
        self.now, self.url = timezone.now(), tournament.get_absolute_url()
        self.signed: dict[str, Any] = {"actor": request.user.get_username(), "now": self.now}

    def act(self) -> str | None:
        button = "result" if "result" in self.posted else self.posted.get("do", "")
        press: Callable[[], str | None] | None = getattr(self, f"press_{button}", None)
        if not press:
            raise no_button_pressed()
        return press()

    def press_enter(self) -> None:
        if not (players := chosen_players(self.posted.getlist("player"))):
            raise Refusal("nobody_ticked", _("Tick at least one name."))
        name = self.posted.get("team_name", "")
        enter_players(self.tournament, players, team_name=name, now=self.now)

    def press_add_guest(self) -> None:
        name = self.posted.get("guest", "")
        if entrant_size(self.tournament) == 1:
            entering.enter_guest(self.tournament, name, **self.signed)
            said = _("{name} is entered.")
        else:
            with db.lock("guests"), transaction.atomic():
                create_guest(format=self.tournament.format, name=name, **self.signed)
            said = _("{name} can now be ticked for a team.")
        messages.success(self.request, said.format(name=name))

    def press_presence(self) -> None:
        added, removed = self._changes("present")
        with holding(self.tournament, self.now):
            still_in = set(self.tournament.entrants.values_list("pk", flat=True))
            for keys, is_present in (added, True), (removed, False):
                entering.set_present(
                    self.tournament, sorted(keys & still_in), is_present, now=self.now
                )
        messages.success(self.request, _("Saved who is here."))

    def press_withdraw(self) -> str:
        entering.withdraw(self.tournament, self._number("entrant"), now=self.now)
        return f"{self.url}?view=entrants"

    def press_bring_back(self) -> None:
        entrant = Scoreboard(self.tournament).entrant(self._number("entrant"))
        players = [Player(external_id=one.id) for one in entrant.players]
        entering.enter(self.tournament, players, now=self.now)

    def press_byes(self) -> None:
        added, removed = self._changes("bye")
        with holding(self.tournament, self.now):
            entrant = entering.get_entrant(self.tournament, self._number("entrant"))
            byes = {*entrant.byes, *added} - removed
            entering.set_byes(self.tournament, entrant.pk, byes, now=self.now)
        messages.success(self.request, _("Saved the rounds off."))

    def press_seed(self) -> str:
        place = max(self._number("seed"), 1)
        with holding(self.tournament, self.now):
            board = Scoreboard(self.tournament)
            entrant = board.entrant(self._number("entrant"))
            others = [one for one in board.entrants.values() if one != entrant]
            order = [*others[: place - 1], entrant, *(it for it in others[place - 1 :] if it.seed)]
            entering.set_seeds(self.tournament, [one.id for one in order], now=self.now)
        return f"{self.url}?view=entrants"

    def press_seed_by_rating(self) -> str:
        entering.set_seeds(self.tournament, [], now=self.now)
        return f"{self.url}?view=entrants"

    def press_keep_apart(self) -> None:
        group = sorted(set(numbers(filter(None, self.posted.getlist("entrant")))))
        if len(group) < 2:
            raise Refusal("too_few_kept_apart", _("Choose at least two different entrants."))
        with holding(self.tournament, self.now):
            entering.keep_apart(self.tournament, [*self._groups_but(group), group], now=self.now)

    def press_let_meet(self) -> None:
        group = sorted(numbers(self.posted.getlist("entrant")))
        with holding(self.tournament, self.now):
            entering.keep_apart(self.tournament, self._groups_but(group), now=self.now)

    def press_qualifiers(self) -> str:
        format, top = self.tournament.format, self._number("top")
        groups = [get_tournament(format, slug) for slug in self.posted.getlist("group")]
        if not (groups and top):
            raise Refusal("no_group_ticked", _("Tick the groups, and say how many go through."))
        ties = entering.take_qualifiers(self.tournament, groups, top=top, now=self.now)
        said = _("{group} ended in a tie, so the better seed went through. Left out: {names}.")
        for group, level in ties:
            names = ", ".join(one.name for one in level)
            messages.warning(self.request, said.format(group=group, names=names))
        return f"{self.url}?view=entrants"

    def press_pair(self) -> str:
        flags = (name in self.posted for name in ("again", "allow_rematches", "leave_open"))
        asked = rounds.Request(self._number("round"), *flags)
        if asked.again:
            self._check_unchanged()
        elif 0 < asked.round <= self.tournament.round:
            return self.url
        try:
            ask_for_round(self.tournament, asked, actor=self.request.user, now=self.now)
        except Conflict as refusal:
            if refusal.message.code != "no_legal_pairing":
                raise
            messages.error(self.request, str(refusal))
            return f"{self.url}organise/?stuck={'again' if asked.again else 'next'}"
        return self.url

    def press_exchange(self) -> str:
        one, other = self._number("one"), self._number("other")
        with self._unchanged():
            rounds.exchange(self.tournament, self.tournament.round, one, other, **self.signed)
        return self.url

    def press_add_table(self) -> str:
        first, second = (numbers(self.posted.getlist(side)) for side in ("first", "second"))
        with self._unchanged():
            self._set_tables([*self._tables().values(), (first, second)])
        return self.url

    def press_remove_table(self) -> str:
        with self._unchanged():
            key = self._number("pairing")
            self._set_tables([table for its, table in self._tables().items() if its != key])
        return self.url

    def press_take_back(self) -> None:
        with self._unchanged():
            rounds.take_back_round(self.tournament, self.tournament.round, **self.signed)

    def press_result(self) -> str:
        key, _colon, outcome = self.posted.get("result", "").partition(":")
        if outcome not in PLAYED:
            raise no_button_pressed()
        ruling = results.Ruling(Outcome(outcome))
        results.set_result(self.tournament, number(key), ruling, is_correction=False, **self.signed)
        # After the last result of a round, the next step is at the top of the page.
        pairings = self.tournament.pairings
        round = pairings.filter(pk=key).values("round")
        has_more = pairings.filter(outcome=None, round__in=round).exists()
        query = self.request.GET.urlencode()
        return f"{self.url}?{query}#table-{key}" if has_more else self.url

    def press_undo(self) -> None:
        agreed = numbers(self.posted.getlist("undo"))
        results.undo_displaced(self.tournament, agreed, **self.signed)

    def press_dismiss_notes(self) -> None:
        dismiss_notes(self.tournament, through=self._number("through"))

    def press_end(self) -> str:
        if self.tournament.status != Status.FINISHED:
            with self._unchanged():
                rounds.end_tournament(self.tournament, **self.signed)
        return self.url

    def press_delete(self) -> str:
        with self._unchanged():
            delete_tournament(self.tournament, **self.signed)
        return format_url("tournaments", self.tournament.format)

    def _number(self, name: str) -> int:
        return number(self.posted.get(name))

    def _changes(self, name: str) -> tuple[set[int], set[int]]:
        """The boxes that were ticked, and those that were cleared, since the form was shown."""
        ticked = set(numbers(self.posted.getlist(name)))
        shown = set(numbers(self.posted.get("was_ticked", "").split()))
        return ticked - shown, shown - ticked

    def _groups_but(self, group: list[int]) -> list[list[int]]:
        """An entrant who left before the start is deleted, but may still be named in a group."""
        known = set(self.tournament.entrants.values_list("pk", flat=True))
        groups = ([key for key in one if key in known] for one in self.tournament.apart)
        return [one for one in groups if one != group]

    def _tables(self) -> dict[int, rounds.Table]:
        return {
            row.id: ([one.id for one in row.first], [one.id for one in row.second])
            for row in Scoreboard(self.tournament).in_round(self.tournament.round)
            if row.second
        }

    def _set_tables(self, tables: list[rounds.Table]) -> None:
        rounds.pair_by_hand(self.tournament, self.tournament.round, tables, **self.signed)

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        with holding(self.tournament, self.now):
            self._check_unchanged()
            yield

    def _check_unchanged(self) -> None:
        if self.posted.get("pairings_seen") != pairings_seen(self.tournament):
            raise Conflict(
                "pairings_changed",
                _("The pairings have changed since that page was opened, so nothing was done."),
            )


def pairings_seen(tournament: Tournament) -> str:
    """It differs once any pairing is added or dropped, since no key is used twice."""
    return "{latest}-{count}".format_map(
        tournament.pairings.aggregate(latest=Max("pk"), count=Count("pk"))
    )
