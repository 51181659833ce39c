"""Admin's long steps as jobs, held to the same promises as its short ones."""

from datetime import timedelta
from functools import partial
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ratings.admin.match_changes import FixMatch
from ratings.admin.resubmission import digest
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match
from ratings.jobs import waiting
from ratings.jobs.progress import note_progress
from ratings.jobs.running import MAX_ATTEMPTS
from ratings.jobs.tasks import prune_jobs, run_changes, run_previews
from ratings.jobs.waiting import start_here
from ratings.models import AuditEntry, Import, Job, Match, Player
from ratings.players.identities import get_player
from ratings.settling.tasks import settle_ladders
from seasons.admin import changes as season_changes
from seasons.closing import close_due_seasons
from seasons.models import Season, Snapshot
from tests.admin_actions import choose, list_url
from tests.commands import run
from tests.factories import UserFactory, day, play, ratings_of
from tests.jobs import leave_jobs_to_workers
from tests.seasons.helpers import SIGNED, add_season

ONE_RENDERING = {"csrfmiddlewaretoken": "x" * 64}


class Killed(BaseException):
    """Like a signal, it passes every handler."""


def die(*args, **kwargs):
    raise Killed


def kill_worker_in(function):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(function, die)
        with pytest.raises(Killed):
            run_changes()


@pytest.fixture
def slow(monkeypatch):
    leave_jobs_to_workers(monkeypatch)


@pytest.fixture
def void(admin_client, blitz):
    return partial(choose, admin_client, "void", Match.objects.get(external_id=play(blitz)))


def finish(client, page):
    """Let the workers run, and reload the job's page."""
    assert "Waiting for a worker" in page.text
    run_previews()
    run_changes()
    return client.get(page.request["PATH_INFO"], follow=True)


def applying(post, previewed, **more):
    seals = {name: previewed.context[name] for name in ("opened", "seal")}
    return post(step="apply", reason="Why", **seals, **more)


def test_a_short_step_answers_at_once(void):
    assert "Matches voided: 1" in applying(void, void()).text
    assert not Job.objects.exists()


def test_a_long_preview_and_its_change_are_jobs(admin_client, blitz, void, slow):
    previewed = finish(admin_client, void())
    assert "2 ratings would move" in previewed.text
    assert f'action="{list_url(Match)}"' in previewed.text
    pending = applying(void, previewed)
    assert not Match.objects.get().voided
    assert "Matches voided: 1" in finish(admin_client, pending).text
    assert ratings_of(blitz) == {}
    assert AuditEntry.objects.get().actor == "admin"


def test_a_form_sent_twice_makes_one_job(admin_client, void, slow):
    void()
    previewed = finish(admin_client, void())
    for _ in range(2):
        pending = applying(void, previewed, **ONE_RENDERING)
    finish(admin_client, pending)
    applying(void, previewed, **ONE_RENDERING)
    assert list(Job.objects.order_by("pk").values_list("is_change", flat=True)) == [False, True]


def test_a_job_applies_only_what_was_shown(admin_client, blitz, slow):
    play(blitz)
    post = partial(choose, admin_client, "void_all", get_player("ann"))
    pending = applying(post, finish(admin_client, post()))
    play(blitz)
    assert "changed since you opened it" in finish(admin_client, pending).text
    assert not Match.objects.filter(voided=True).exists()


def test_a_preview_that_is_collected_too_late_offers_nothing(admin_client, blitz, slow):
    play(blitz)
    pending = choose(admin_client, "void_all", get_player("ann"))
    run_previews()
    play(blitz)
    page = finish(admin_client, pending)
    assert "changed since its preview" in page.text
    assert not page.context["can_apply"]


@pytest.mark.parametrize("dies_in", ["corrections.voiding.audit", "admin.match_changes.rerate"])
def test_a_change_outlives_its_worker_and_is_made_once(admin_client, blitz, void, slow, dies_in):
    pending = applying(void, finish(admin_client, void()))
    kill_worker_in(f"ratings.{dies_in}")
    assert "Running" in admin_client.get(pending.request["PATH_INFO"]).text
    assert 'class="success"' in finish(admin_client, pending).text
    settle_ladders()
    assert (AuditEntry.objects.count(), ratings_of(blitz)) == (1, {})


def test_a_job_that_kills_every_worker_is_given_up(admin_client, void, slow, monkeypatch):
    pending = void()
    monkeypatch.setattr("ratings.admin.match_changes.preview_void", die)
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            run_previews()
    assert "stopped each time" in finish(admin_client, pending).text


def test_a_job_is_its_owner_s_and_has_only_their_rights(admin_client, blitz, slow):
    moderator, client = UserFactory(is_staff=True), Client()
    moderator.groups.add(Group.objects.get(name="Moderator"))
    client.force_login(moderator)
    post = partial(choose, client, "void", Match.objects.get(external_id=play(blitz)))
    pending = applying(post, finish(client, post()))
    assert "job is gone" in admin_client.post(pending.request["PATH_INFO"], follow=True).text
    moderator.groups.clear()
    assert "Nothing was changed" in finish(client, pending).text
    assert not Match.objects.get().voided


def test_a_job_shows_progress_and_can_be_cancelled_until_it_begins(admin_client, void, slow):
    url = void().request["PATH_INFO"]
    note_progress(Job.objects.get(), 2, 5)
    Job.objects.update(attempts=1)
    page = admin_client.post(url)
    assert "Running: 40%" in page.text
    assert "no longer be cancelled" in page.text
    run_previews()
    assert "is cancelled" in admin_client.post(void().request["PATH_INFO"], follow=True).text
    assert Job.objects.count() == 1


def test_jobs_are_forgotten_after_a_day_or_an_erasure(admin_client, void, slow):
    finish(admin_client, void())
    prune_jobs(timezone.now() + timedelta(hours=23))
    assert Job.objects.exists()
    prune_jobs(timezone.now() + timedelta(hours=25))
    assert not Job.objects.exists()
    finish(admin_client, void())
    anonymise_player(player=get_player("ann"), now=timezone.now(), **SIGNED)
    assert not Job.objects.exists()


def test_a_web_process_runs_a_short_step_itself(transactional_db, blitz, void, monkeypatch):
    monkeypatch.setattr(waiting, "start_here", start_here)
    monkeypatch.setattr(waiting, "WAIT_SECONDS", 30)
    assert "Matches voided: 1" in applying(void, void()).text
    assert (ratings_of(blitz), Job.objects.count()) == ({}, 0)


def test_a_short_step_that_crashes_can_be_sent_again(void, monkeypatch):
    previewed = void()
    with monkeypatch.context() as patch:
        patch.setattr("ratings.jobs.running.logger.exception", Mock())
        patch.setattr("ratings.corrections.voiding.audit", Mock(side_effect=KeyError))
        assert "Nothing was changed" in applying(void, previewed, **ONE_RENDERING).text
    assert "Matches voided: 1" in applying(void, previewed, **ONE_RENDERING).text


def test_a_short_erasure_leads_back_to_the_players(admin_client, blitz):
    play(blitz)
    erase = partial(choose, admin_client, "anonymise", get_player("ann"))
    assert applying(erase, erase()).request["PATH_INFO"] == list_url(Player)


def test_a_slow_preview_comes_back_with_what_was_typed(admin_client, blitz, slow):
    play(blitz)
    merge = partial(choose, admin_client, "merge", get_player("ann"), into=get_player("bob").pk)
    previewed = finish(admin_client, merge(step="preview", reason="<One> person"))
    assert "&lt;One&gt; person</textarea>" in previewed.text
    assert f'<option value="{get_player("bob").pk}" selected>' in previewed.text
    assert "Merged into bob" in finish(admin_client, applying(merge, previewed)).text


def test_an_erasure_clears_the_page_of_a_waiting_job_which_still_acts(admin_client, void, slow):
    pending = applying(void, finish(admin_client, void()))
    anonymise_player(player=get_player("ann"), now=timezone.now(), **SIGNED)
    assert Job.objects.get().page is None
    assert "Matches voided: 1" in finish(admin_client, pending).text


def test_a_large_season_is_closed_and_amended_by_jobs(admin_client, blitz, monkeypatch):
    monkeypatch.setattr(season_changes, "_QUICK_LINES", 1)
    spring = add_season(blitz)
    play(blitz, at=day(11))
    close = partial(choose, admin_client, "close", spring)
    assert "Closed Spring" in finish(admin_client, applying(close, close())).text
    play(blitz, at=day(12))
    amend = partial(choose, admin_client, "amend", spring)
    previewed = finish(admin_client, amend())
    pending = applying(amend, previewed)
    play(blitz, at=day(13))
    previewed = finish(admin_client, pending)
    assert "differs from your preview" in previewed.text
    assert "are published" in finish(admin_client, applying(amend, previewed)).text
    assert Snapshot.objects.count() == 2


def test_closing_several_seasons_goes_on_after_a_dead_worker(admin_client, blitz, monkeypatch):
    monkeypatch.setattr(season_changes, "_QUICK_LINES", -1)
    keys = [add_season(blitz, f"s{n}", n, n + 1, now=day(99)).pk for n in range(3)]
    close = partial(choose, admin_client, "close", Season(), _selected_action=keys)
    pending = applying(close, close())
    kill_worker_in("seasons.closing.take_snapshot")
    finish(admin_client, pending)
    close_due_seasons(timezone.now())
    assert Snapshot.objects.count() == AuditEntry.objects.filter(action="close season").count() == 3


def test_a_large_import_is_undone_by_a_job(admin_client, blitz, tmp_path, monkeypatch):
    (file := tmp_path / "r.csv").write_text("date,winner,loser\n2024-01-01,a,b\n2024-01-02,b,c\n")
    run("import_matches", "chess/blitz", file)
    monkeypatch.setattr("ratings.settling.log.PAGE_SIZE", 1)
    url = reverse("admin:ratings_import_undo", args=[Import.objects.get().pk])
    previewed = finish(admin_client, admin_client.get(url, follow=True))
    assert "3 ratings would move" in previewed.text
    pending = applying(lambda **form: admin_client.post(url, form, follow=True), previewed)
    assert "Removed 2 matches" in finish(admin_client, pending).text
    run("verify_ratings")


def test_a_waiting_fix_does_not_overwrite_another(admin_client, blitz, slow):
    match = Match.objects.get(external_id=play(blitz))
    job = FixMatch.applying.enqueue(
        arguments_for(FixMatch(match=match, fix=Fix(duration=500))), actor="kim", title="Fix"
    )
    fix_match(match=match, fix=Fix(duration=700), now=timezone.now(), **SIGNED)
    run_changes()
    job.refresh_from_db()
    assert "changed since you opened it" in str(job.outcome)
    assert Match.objects.get().duration == 700


def arguments_for(change):
    fields = {"change": change.model_dump(mode="json"), "subject": digest(change.subject())}
    return fields | {"form": "", "seal": None, "reason": "Why"}
