"""An inbox's items in words, the same on a page and in an email."""

from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from matchmaking.inbox.items import Item
from matchmaking.inbox.news import news_of
from matchmaking.models import Challenge
from matchmaking.models.reports import Decision
from matchmaking.reporting.steps import report_of
from matchmaking.reporting.wording import named_sides
from matchmaking.tournaments.notes import note_in_words
from ratings.matches.wording import versus
from ratings.models import Format, Notice, Player
from ratings.models.fixtures import Fixture, State

_LONGEST_PLAYERS = 80


class InboxLine(NamedTuple):
    key: str  # the same for as long as the item says nothing new
    sentence: str  # translated, with a placeholder for each of the `names`
    names: dict[str, str]
    action: str = ""
    url: str = ""
    players: str = ""  # of the match that it is about, so that two such lines can be told apart

    @property
    def text(self) -> str:
        return self.sentence.format_map(self.names)

    @property
    def html(self) -> SafeString:
        """`<bdi>` keeps a name that is written right to left from reordering the sentence."""
        names = dict(self.names)
        if "player" in names:
            names["player"] = format_html("<bdi>{}</bdi>", names["player"])
        return format_html(self.sentence, **names) if names else escape(self.sentence)


def record_url(format: Format, opponent: Player) -> str:
    page = reverse("record", args=[format.game.slug, format.slug])
    return f"{page}?{urlencode({'against': opponent.external_id})}"


def line_for(item: Item, player: Player) -> InboxLine:
    format = item.format
    if item.notice:
        return _correction(item.notice, format, player)
    if note := item.note:
        names = {"tournament": note.tournament.name, "note": note_in_words(note)}
        url = note.tournament.get_absolute_url()
        return InboxLine(f"note {note.pk}", _("{tournament}: {note}"), names, _("Take a look"), url)
    if item.challenge:
        return _challenge(item.challenge, format)
    names, play = {"format": str(format)}, reverse("play", args=[format.game.slug, format.slug])
    if not (fixture := item.fixture):
        return InboxLine(
            "ready", _("A match is ready in {format}."), names, _("Accept it now"), play
        )
    key = f"fixture {fixture.pk} {fixture.state} {fixture.changed_at.isoformat()}"
    url = reverse("match", args=[format.game.slug, format.slug, fixture.external_id])
    action = _("See how it ended") if fixture.state == State.FINISHED else _("See the match")
    report, is_void = report_of(fixture), fixture.match and fixture.match.voided
    if report and not item.is_news:
        key, action, url = f"report {report.pk}", _("Confirm or dispute it"), play
    elif report and not is_void and report.status in (Decision.STANDING, Decision.UNANSWERED):
        key = f"report {report.pk} {report.status}"
        if report.status == Decision.STANDING:
            action, url = _("See or dispute it"), play
    return InboxLine(key, news_of(fixture), names, action, url, players_in(fixture))


def players_in(fixture: Fixture) -> str:
    """Such as "Ann vs Bob". Its seats should have been fetched, with their players."""
    sides = [name for name, _seats in named_sides(fixture.seats.all())]
    return Truncator(versus(sides)).chars(_LONGEST_PLAYERS)


def _challenge(challenge: Challenge, format: Format) -> InboxLine:
    url = reverse("challenges", args=[format.game.slug, format.slug])
    if challenge.status == Challenge.Status.OFFERED:
        other, sentence = challenge.challenger, _("{player} challenges you in {format}.")
        action = _("Accept or decline")
    elif challenge.status == Challenge.Status.ACCEPTED:
        other, sentence = challenge.challenged, _("{player} accepted your challenge in {format}.")
        action, url = _("Record the game"), record_url(format, other)
    else:
        other, sentence = challenge.challenged, _("{player} declined your challenge in {format}.")
        action = _("Find another opponent")
    names = {"player": other.name, "format": str(format)}
    return InboxLine(f"challenge {challenge.pk} {challenge.status}", sentence, names, action, url)


def _correction(notice: Notice, format: Format, player: Player) -> InboxLine:
    occasion = notice.occasion or notice.created_at
    if notice.scope.is_all_time:
        sentence = _("Your rating in {format} moved because {cause}.")
    else:
        sentence = _("Your {season} rating in {format} moved because {cause}.")
    return InboxLine(
        f"correction {format.pk} {occasion.isoformat()} {notice.causes}",
        sentence,
        {"season": notice.scope.name, "format": str(format), "cause": notice.explanation},
        _("See your corrections"),
        reverse("corrections", args=[player.external_id]),
    )
