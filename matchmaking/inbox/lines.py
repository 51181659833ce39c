"""An inbox's items in words, the same on a page and in an email."""

from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from matchmaking.inbox.items import Item
from matchmaking.models import Challenge, PlayerReport
from matchmaking.models.reports import Decision
from matchmaking.tournaments.notes import note_in_words
from ratings.models import Format, Notice, Player


class InboxLine(NamedTuple):
    key: str  # the same for as long as the item says nothing new
    sentence: str  # translated, with a placeholder for each of the `names`
    names: dict[str, str]
    action: str = ""
    url: str = ""

    @property
    def text(self) -> str:
        return self.sentence.format_map(self.names)

    @property
    def html(self) -> SafeString:
        """`<bdi>` keeps a name that is written right to left from reordering the sentence."""
        names = dict(self.names)
        if "player" in names:
            names["player"] = format_html("<bdi>{}</bdi>", names["player"])
        return format_html(self.sentence, **names)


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
    if not item.report:
        key, sentence, action = "ready", _("A match is ready in {format}."), _("Accept it now")
    elif not item.is_news:
        key = f"report {item.report.pk}"
        sentence = _("Your match in {format} has been reported.")
        action = _("Confirm or dispute it")
    elif item.report.status == Decision.STANDING:
        key = f"report {item.report.pk} standing"
        sentence = _("A game of yours in {format} was recorded.")
        action = _("See or dispute it")
    else:
        return _decision(item.report, format)
    play = reverse("play", args=[format.game.slug, format.slug])
    return InboxLine(key, sentence, {"format": str(format)}, action, play)


def _decision(report: PlayerReport, format: Format) -> InboxLine:
    key, names = f"report {report.pk} {report.status}", {"format": str(format)}
    if report.status == Decision.UNANSWERED:
        sentence = _("A report of your match in {format} stood without your answer.")
    elif report.status == "superseded":
        sentence = _("The game's server settled your disputed match in {format}.")
    elif report.decided_at:
        sentence = _("Staff gave your disputed match in {format} a result.")
    else:
        sentence = _("Staff left your disputed match in {format} cancelled, with no rating change.")
        return InboxLine(key, sentence, names)
    url = reverse("match", args=[format.game.slug, format.slug, report.fixture.external_id])
    return InboxLine(key, sentence, names, _("See how it ended"), url)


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
