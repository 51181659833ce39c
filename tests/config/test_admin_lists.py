from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ratings.corrections.voiding import void_matches
from ratings.models import Delivery, Import, Player, Webhook
from ratings.settling.settle import settle
from ratings.site.api_keys import create_api_key
from seasons.schedule import create_season
from tests.admin_actions import list_url
from tests.factories import START, UserFactory, day, make_format, record, report

# The queue's own lists are counted with its tests, which know how to fill them.
MODELS = [m for m in admin.site._registry if m._meta.app_label in ("ratings", "seasons", "auth")]
URLS = ["/admin/", *map(list_url, MODELS)]


def add_one_of_everything(n):
    format, now = make_format(f"game{n}/blitz"), timezone.now()
    receipt = record(format, report(f"a{n}", f"b{n}"), report(f"a{n}", f"c{n}"))
    player = Player.objects.get(name=f"a{n}")
    player.user = UserFactory()
    player.save()
    signed = {"actor": "kim", "reason": "Why", "now": now}
    void_matches(format=format, match_ids=receipt.match_ids[:1], because_of=player, **signed)
    create_season(game=format.game, slug="s", starts_at=START, ends_at=day(9), now=now)
    settle(format, now)
    create_api_key(game=format.game)
    Import.objects.create(format=format, file_name="results.csv")
    webhook = Webhook.objects.create(game=format.game)
    Delivery.objects.create(webhook=webhook, first_position=1, last_position=1, created_at=now)


def test_no_admin_list_costs_more_queries_for_more_rows(admin_client):
    def queries(url):
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(url, follow=True).status_code == 200
        return len(captured)

    for n in range(2):
        add_one_of_everything(n)
    list(map(queries, URLS))  # fills Django's own caches
    few = {url: queries(url) for url in URLS}
    for n in range(2, 6):
        add_one_of_everything(n)
    assert {url: queries(url) for url in URLS} == few


def test_nonsense_in_a_list_s_address_is_never_a_500(admin_client):
    add_one_of_everything(0)
    huge = "9" * 30
    for url in map(list_url, admin.site._registry):
        for query in (
            "p=999",
            "q=%00",
            "o=99",
            f"format__id__exact={huge}",
            "ended_at__gte=x",
            "q=" + "x" * 300,
        ):
            assert admin_client.get(f"{url}?{query}", follow=True).status_code < 500, (url, query)
        assert admin_client.get(f"{url}{huge}/change/", follow=True).status_code < 500, url


def test_the_overview_shows_results_unsettled_work_and_a_silent_beat(admin_client):
    add_one_of_everything(0)
    make_format("game0/rapid").dirty_marks.create(since=0, cause="void", created_at=START)
    page = admin_client.get("/admin/")
    assert [bar.results for bar in page.context["bars"]] == [0] * 13 + [2]
    assert "<strong>1</strong> changes to settle" in page.text
    assert 'class="alarm"><strong>never</strong>' in page.text
    assert "Recalculating Game0 · Rapid" in page.text
