import html
import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone
from django.utils.html import strip_tags

from ratings.accounts.players import ensure_account
from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import set_starting_ratings
from ratings.corrections.voiding import void_matches
from ratings.matches.schema import MatchReport
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from seasons.schedule import create_season
from tests.factories import match_json

BLITZ = "/games/chess/blitz/"


def ago(days):
    return timezone.now() - timedelta(days=days)


def staff_says():
    return {"actor": "staff", "reason": "A good reason.", "now": timezone.now()}


def season(format, slug, starts_at, ends_at):
    created = create_season(
        game=format.game, slug=slug, starts_at=starts_at, ends_at=ends_at, now=timezone.now()
    )
    settle(format, timezone.now())
    return created


def void(format, match_id):
    match = format.matches.get(external_id=match_id)
    void_matches(format=format, match_ids=[match.pk], **staff_says())
    settle(format, timezone.now())


def start_at(format, deviation=None, **ratings):
    items = [StartingItem(player=p, rating=r, deviation=deviation) for p, r in ratings.items()]
    set_starting_ratings(format=format, items=items, **staff_says())
    settle(format, timezone.now())


def finish(*sides, extra=None, **fields):
    """A report of sides like "ann bob", the best first. `extra` has more fields, by player."""
    participants = [
        {"player": player, "place": place, "team": f"Team {place}" if " " in side else None}
        | (extra or {}).get(player, {})
        for place, side in enumerate(sides, start=1)
        for player in side.split()
    ]
    return MatchReport.model_validate(match_json(participants=participants, **fields))


def signed_in_as(player_id):
    client = Client()
    client.force_login(ensure_account(get_player(player_id)))
    return client


def words(markup):
    return " ".join(
        html.unescape(strip_tags(re.sub(r"<(td|dt|dd|small)", r" <\1", markup))).split()
    )


def text(response):
    """What a reader sees."""
    assert response.status_code == 200
    return words(response.text)


def rows(response, table_class):
    [body] = re.findall(rf'<table class="{table_class}.*?<tbody>(.*?)</tbody>', response.text, re.S)
    return [words(row) for row in re.findall(r"<tr.*?</tr>", body, re.S)]


def links(response):
    found = re.findall(r'<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>', response.text, re.S)
    return {words(label): html.unescape(url) for url, label in found}
