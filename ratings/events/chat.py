"""Events as messages in a Discord or Slack channel."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import orjson
from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils.encoding import iri_to_uri
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from ratings.engine.vocabulary import Result
from ratings.events.posting import Reply, post
from ratings.events.reading import EventView, describe_events
from ratings.matches.reading import sides_in
from ratings.matches.scores import score_text_of
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.matches.wording import everyone_left, result_in_words, versus
from ratings.messages.words import grouped, listing
from ratings.models import Delivery, Event, Player, Scope, Webhook
from ratings.models.events import MAX_EVENTS_AT_ONCE

Type = Event.Type

#: Slack takes a message a second, and a Discord channel 30 a minute.
PAUSE = timedelta(seconds=2)
_EVENTS_PER_MESSAGE = 5
_MAX_NAME_LENGTH = 32
#: The most sides that a result names, and the most members of each.
_MAX_NAMED = 12
_SUPPRESS_EMBEDS = 1 << 2
_SEASONS = (Type.SEASON_STARTED, Type.SEASON_CLOSED, Type.SEASON_AMENDED)
_TOURNAMENTS = (Type.TOURNAMENT_ROUND, Type.TOURNAMENT_FINISHED)


class _Service(NamedTuple):
    max_length: int
    quote: Callable[[str], str]  # makes what somebody typed inert
    body: Callable[[str], dict[str, Any]]

    @property
    def room(self) -> int:
        """For a message's lines, leaving enough to count those that do not fit."""
        return self.max_length - _length(_and_more(1_000_000))


def _slack_body(text: str) -> dict[str, Any]:
    block = {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "blocks": [block]}


_SERVICES: dict[str, _Service] = {
    Webhook.Kind.DISCORD: _Service(
        2000,
        # Nothing inside a code span is a mention, a link or Markdown.
        lambda text: "`{}`".format(re.sub(r"[`\\]", "'", text)),
        lambda text: {
            "content": text,
            "allowed_mentions": {"parse": []},
            "flags": _SUPPRESS_EMBEDS,
        },
    ),
    Webhook.Kind.SLACK: _Service(3000, lambda text: html.escape(text, quote=False), _slack_body),
}


def worth_telling(events: QuerySet[Event], ticked: Sequence[str]) -> QuerySet[Event]:
    """New matches would double a channel's messages, so they come only if they are ticked."""
    made = [Type.MATCH_MADE] if Type.MATCH_MADE in ticked else []
    promotions = Q(type=Type.TIER_CHANGED, data__promoted=True)
    return events.filter(
        Q(type__in=[Type.MATCH_RATED, *made, *_SEASONS, *_TOURNAMENTS]) | promotions
    )


def batch_size(webhook: Webhook, waiting: QuerySet[Event]) -> int:
    """As many as fit a message. A channel far behind gets a digest, or it would never catch up."""
    if waiting[MAX_EVENTS_AT_ONCE - 1 :].exists():
        return MAX_EVENTS_AT_ONCE
    service = _SERVICES[webhook.kind]
    views = describe_events(list(waiting[: min(webhook.batch_size, _EVENTS_PER_MESSAGE)]))
    wording = _Wording(webhook.game_id, service, views)
    lengths = (sum(map(_length, wording.of(view))) for view in views)
    return max(1, _how_many_fit(lengths, service.room))


def message(webhook: Webhook, events: Sequence[Event]) -> bytes | None:
    """The request's body, or None if nothing is left to say."""
    service = _SERVICES[webhook.kind]
    views = describe_events(events)
    if len(views) > _EVENTS_PER_MESSAGE:  # a digest keeps the rarest news
        views.sort(key=lambda view: (view["type"] not in _SEASONS, view["match"] is not None))
    wording = _Wording(webhook.game_id, service, views)
    lines = [line for view in views for line in wording.of(view)]
    return orjson.dumps(service.body(_fitted(lines, service.room))) if lines else None


def post_message(webhook: Webhook, delivery: Delivery, body: bytes | None) -> Reply:
    if body is None:
        return Reply(204, "Nothing to post")
    message_id = f"msg_{delivery.message_id.hex}"
    send = partial(post, secret=webhook.secret, message_id=message_id, body=body)
    if webhook.kind != Webhook.Kind.DISCORD:
        return send(url=webhook.url)
    # Discord may block a client that does not give an address and a version in this form.
    user_agent = f"DiscordBot ({iri_to_uri(settings.SITE_URL)}, 1.0) Ladderhouse"
    return send(url=_asking_for_confirmation(webhook.url), user_agent=user_agent)


def _asking_for_confirmation(url: str) -> str:
    """Without `wait=true`, Discord answers 204 even for a message that it does not save."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query)) | {"wait": "true"}
    return parts._replace(query=urlencode(query)).geturl()


def _length(line: str) -> int:
    """In UTF-16 units, so that an emoji may count as two, and with its line break."""
    return len(line.encode("utf-16-le")) // 2 + 1


def _how_many_fit(lengths: Iterable[int], room: int) -> int:
    return sum(total <= room for total in accumulate(lengths))


def _and_more(count: int) -> str:
    sentence = ngettext("… and {count} more.", "… and {count} more.", count)
    return sentence.format(count=grouped(count))


def _fitted(lines: list[str], room: int) -> str:
    count = _how_many_fit(map(_length, lines), room)
    rest = [_and_more(len(lines) - count)] if lines[count:] else []
    return "\n".join(lines[:count] + rest)


class _Wording:
    def __init__(self, game_id: int, service: _Service, views: Sequence[EventView]) -> None:
        self._service = service
        self._scopes = list(Scope.objects.filter(format__game=game_id).select_related("format"))
        self._formats = {scope.format.slug: scope.format.name for scope in self._scopes}
        named = [view["player"] for view in views if view["player"]]
        players = Player.objects.filter(external_id__among=named, hidden=False)
        self._names = dict(players.values_list("external_id", "name"))

    def of(self, event: EventView) -> Iterator[str]:
        ladder = self._quote(self._formats.get(event["format"] or "", ""))
        if event["type"] in _SEASONS:
            yield from self._season(event)
        elif event["type"] in _TOURNAMENTS:
            yield from self._tournament(event)
        elif event["type"] == Type.MATCH_MADE:
            yield from self._teams_line(ladder, event["match"])
        elif event["match"]:
            yield self._result_line(ladder, event["match"])
        elif event["player"] in self._names:
            yield from (f"{ladder}: {text}" for text in self._promotion(event))

    def _promotion(self, event: EventView) -> Iterator[str]:
        name, tier = self._names[event["player"] or ""], event["data"]["tier"]
        names = {"player": self._quote(name), "tier": self._quote(tier)}
        for scope in self._scopes_of(event):
            if scope.is_all_time:
                yield _("{player} reached {tier}.").format(**names)
            elif scope.format.rules.season_carry < 1:  # or it would repeat the all-time one
                season = self._quote(scope.name)
                yield _("{player} reached {tier} in {season}.").format(season=season, **names)

    def _scopes_of(self, event: EventView) -> list[Scope]:
        season = event["data"]["season"] or Scope.ALL_TIME
        named = (scope for scope in self._scopes if scope.slug == season)
        return [scope for scope in named if event["format"] in (None, scope.format.slug)]

    def _quote(self, text: str) -> str:
        """Make typed text safe to post, and short.

        Characters that break a line or reverse its direction go. Emoji keep their joiners.
        """
        unseen = ("Cc", "Cf", "Zl", "Zp")
        text = "".join(c for c in text if c == "\u200d" or unicodedata.category(c) not in unseen)
        if len(text) > _MAX_NAME_LENGTH:
            text = f"{text[: _MAX_NAME_LENGTH - 1]}…"
        return self._service.quote(text.strip() or "?")

    def _result_line(self, ladder: str, match: MatchView) -> str:
        """It names as many players as fit in a message."""
        text = score_text_of(match, sides_in(match)[0][0])
        score = f", {self._quote(text)}" if text else ""
        sentence = (
            _("{ladder}: {result}.") if match["counted"] else _("{ladder}: {result} (not rated).")
        )
        return self._longest_that_fits(
            lambda named: sentence.format(ladder=ladder, result=self._result(match, named) + score)
        )

    def _teams_line(self, ladder: str, match: MatchView | None) -> Iterator[str]:
        """Nothing once the match is over, as the news would be stale."""
        if not match or match["status"] != "open":
            return
        sides = [
            [self._quote(one["name"]) for one in members] for _side, members in sides_in(match)
        ]

        def line(named: int) -> str:
            teams = [_first_of(names, named) for names in sides]
            listed = versus(teams) if len(teams) <= named else _first_of(teams, named)
            return _("{ladder}: new match, {teams}.").format(ladder=ladder, teams=listed)

        yield self._longest_that_fits(line)

    def _longest_that_fits(self, line_naming: Callable[[int], str]) -> str:
        for named in range(_MAX_NAMED, 0, -1):
            line = line_naming(named)
            if _length(line) <= self._service.room:
                break
        return line

    def _result(self, match: MatchView, named: int) -> str:
        everyone = match["participants"]
        if all(one["result"] == Result.ABANDONED for one in everyone):
            names = _first_of([self._quote(one["name"]) for one in everyone], 2 * named)
            return everyone_left(names, len(everyone))
        sides = [
            (side, _first_of([self._player(one) for one in members], named))
            for side, members in sides_in(match)
        ]
        return result_in_words(sides, named)

    def _player(self, one: ParticipantView) -> str:
        notes = (
            [pgettext("a player who left the match", "left")]
            if one["result"] == Result.ABANDONED
            else []
        )
        if one["change"] is not None:
            notes += [str(one["after"]), f"{one['change']:+}"]
        return self._quote(one["name"]) + (f" ({', '.join(notes)})" if notes else "")

    def _tournament(self, event: EventView) -> Iterator[str]:
        format = next(one.format for one in self._scopes if one.format.slug == event["format"])
        data, find_names = event["data"], import_string(settings.TOURNAMENT_NAMES)
        if not (names := find_names(format, data["tournament"], data.get("winners", []))):
            return
        tournament, *winners = map(self._quote, names)
        if "round" in data:
            sentence = _("{tournament}: round {round} is paired.")
            yield sentence.format(tournament=tournament, round=data["round"])
        elif winners:
            sentence = ngettext(
                "{tournament} is over, and {names} won.",
                "{tournament} is over, and {names} share first place.",
                len(winners),
            )
            yield sentence.format(tournament=tournament, names=_first_of(winners, _MAX_NAMED))
        else:
            yield _("{tournament} is over.").format(tournament=tournament)

    def _season(self, event: EventView) -> Iterator[str]:
        if not (scopes := self._scopes_of(event)):
            return
        season = self._quote(scopes[0].name)
        if event["type"] == Type.SEASON_STARTED:
            yield _("The season {season} has begun.").format(season=season)
            return
        if event["type"] == Type.SEASON_AMENDED:
            yield _("The season {season} was amended.").format(season=season)
        else:
            yield _("The season {season} is over.").format(season=season)
        final_standings = import_string(settings.FINAL_STANDINGS)
        for scope in scopes:
            table = final_standings(scope, event["data"].get("revision", 1))
            if podium := [
                f"{row['rank']}. {self._quote(row['name'])} ({row.get('strength', row['rating'])})"
                for row in (table.rows(0, 3) if table else ())
                if row["rank"]
            ]:
                yield f"{self._quote(scope.format.name)}: {', '.join(podium)}."


def _first_of(names: list[str], named: int) -> str:
    if (more := len(names) - named) <= 0:
        return listing(names)
    # Translators: The last item in a list of players, as in "Ann, Bob and 3 more".
    rest = ngettext("{count} more", "{count} more", more).format(count=more)
    return listing([*names[:named], rest])
