"""An inbox's items in words, the same on a page and in an email."""

from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

from matchmaking.inbox.items import Item
from matchmaking.models import Challenge, PlayerReport
from ratings.models import Format, Notice, Player


class Line(NamedTuple):
    key: str  # the same for as long as the item says nothing new
    text: str
    action: str = ""
    url: str = ""
    who: str = ""  # a player's name, which comes before the text
    deadline: str = ""  # what happens when the item is due


def record_url(format: Format, opponent: Player) -> str:
    page = reverse("record", args=[format.game.slug, format.slug])
    return f"{page}?{urlencode({'against': opponent.external_id})}"


def line_for(item: Item, player: Player) -> Line:
    format = item.format
    play = reverse("play", args=[format.game.slug, format.slug])
    if item.notice:
        return _correction(item.notice, format, player)
    if item.challenge:
        return _challenge(item.challenge, format)
    if not item.report:
        return Line("ready", f"A match is ready in {format}.", "Accept it now", play)
    if item.is_news and item.report.status == PlayerReport.Status.STANDING:
        text = f"A game of yours in {format} was recorded."
        return Line(f"report {item.report.pk} standing", text, "See or dispute it", play)
    if item.is_news:
        return _decision(item.report, format)
    return Line(
        f"report {item.report.pk}",
        f"Your match in {format} has been reported.",
        "Confirm or dispute it",
        play,
        deadline="Without your answer, that stands",
    )


def _decision(report: PlayerReport, format: Format) -> Line:
    key = f"report {report.pk} {report.status}"
    if report.status == PlayerReport.Status.UNANSWERED:
        text = f"A report of your match in {format} stood without your answer."
    elif report.status == PlayerReport.Status.SUPERSEDED:
        text = f"The game's server settled your disputed match in {format}."
    elif report.decided_at:
        text = f"Staff gave your disputed match in {format} a result."
    else:
        text = f"Staff left your disputed match in {format} cancelled, with no rating change."
        return Line(key, text)
    url = reverse("match", args=[format.game.slug, format.slug, report.match])
    return Line(key, text, "See how it ended", url)


def _challenge(challenge: Challenge, format: Format) -> Line:
    key, other = f"challenge {challenge.pk} {challenge.status}", challenge.challenged
    page = reverse("challenges", args=[format.game.slug, format.slug])
    if challenge.status == Challenge.Status.OFFERED:
        text, who = f"challenges you in {format}.", challenge.challenger.name
        return Line(key, text, "Accept or decline", page, who, "The offer ends")
    text = f"{challenge.status} your challenge in {format}."
    if challenge.status == Challenge.Status.ACCEPTED:
        return Line(key, text, "Record the game", record_url(format, other), other.name)
    return Line(key, text, "Find another opponent", page, other.name)


def _correction(notice: Notice, format: Format, player: Player) -> Line:
    occasion = notice.occasion or notice.created_at
    scope = "" if notice.scope.is_all_time else f"{notice.scope.name} "
    return Line(
        f"correction {format.pk} {occasion.isoformat()} {notice.causes}",
        f"Your {scope}rating in {format} moved because {notice.explanation}.",
        "See your corrections",
        reverse("corrections", args=[player.external_id]),
    )
