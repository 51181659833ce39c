import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ratings.importing import storing, uploads
from ratings.importing.tasks import prune_uploads
from ratings.importing.undoing import preview_undo
from ratings.models import Import, Match, Upload
from ratings.settling.tasks import settle_ladders
from tests.factories import UserFactory, day, play, ratings_of
from tests.jobs import run_jobs

IMPORTS = "/admin/ratings/import/"
ONE = "Date,Winner,Loser\n2024-01-02,Ann,<b>Bob</b>\n"


@pytest.fixture
def upload(admin_client, blitz):
    """Uploads a file, lets the worker check it, and returns its page's address."""

    def upload(content):
        file = SimpleUploadedFile("club.csv", content.encode())
        url = admin_client.post(f"{IMPORTS}add/", {"format": blitz.pk, "file": file}).url
        assert "Refresh" in admin_client.get(url).headers
        run_jobs()
        return url

    return upload


@pytest.fixture
def step(admin_client):
    def step(url, step, **fields):
        admin_client.post(url, {"step": step, **fields})
        run_jobs()
        settle_ladders()
        return admin_client.get(url).text

    return step


def test_a_file_is_previewed_confirmed_and_then_forgotten(admin_client, blitz, upload, step):
    url = upload(ONE)
    assert "Ann beat &lt;b&gt;Bob" in admin_client.get(url).text
    assert url in admin_client.get(IMPORTS).text
    assert not Match.objects.exists()

    assert "Imported 1 match" in step(url, "confirm-0")
    assert ratings_of(blitz)["Ann"] == 1020
    assert "Refresh" not in admin_client.get(url).headers
    assert not Upload.objects.get().folder.exists()
    assert "Ann" not in str([*Upload.objects.values(), *Import.objects.values()])

    step(url, "confirm-0")
    assert Import.objects.get().actor == "admin"


def test_the_mapping_is_corrected_with_drop_downs(admin_client, blitz, upload, step):
    url = upload("Nap;Nyertes;Vesztes\n01.02.2024;Ann;Bob\n")
    assert re.search(r'name="role_2".*Nyertes.*<td>Ann</td>', admin_client.get(url).text, re.S)
    columns = {"role_1": "date", "role_2": "winner", "role_3": "loser"}
    assert "ambiguous" in step(url, "preview", **columns)
    assert "01 Feb 2024, Ann beat Bob" in step(url, "preview", **columns, date_order="dmy")
    assert "Imported 1 match" in step(url, "confirm-2", **columns, date_order="dmy")


def test_a_question_that_an_option_answers_unfolds_the_options(admin_client, upload, step):
    url = upload("Date,Player,Opponent,Result\n" + "2024-01-02,Al,Bo,W\n2024-01-02,Bo,Al,L\n" * 2)
    assert "<details open>" in admin_client.get(url).text
    assert "Would import 2 matches" in step(url, "preview", mirrored="same")


def test_words_and_columns_are_asked_about_once(admin_client, upload, step):
    table = "Date,P1,P2,Result,Notes\n2024-01-02,Ann,Bob,G,\n2024-01-02,Ann,Cy,G,draw\n"
    url = upload(table)
    [meaning] = admin_client.get(url).context["form"].meanings()
    assert "on line 3 it says" in step(url, "preview", **{meaning.name: "win"})
    assert "Ann drew with Cy" in step(url, "preview", role_5="draw")
    assert "Imported 2 matches" in step(url, "confirm-2")

    url = upload(table.replace("01-02", "01-09"))
    assert "were used again" in admin_client.get(url).text
    assert "Ann beat Cy" in step(url, "preview", role_5="ignore")
    assert "Imported 2 matches" in step(url, "confirm-1")


def test_a_role_moves_to_the_column_that_is_picked_for_it(admin_client, upload, step):
    url = upload("Date,Winner,Loser,Played,Typed\n2024-01-02,Ann,Bob,2023-05-06,2023-05-07\n")
    twice = {"step": "preview", "role_4": "date", "role_5": "date"}
    assert "Only one column can be “Date”" in admin_client.post(url, twice).text
    assert "07 May 2023, Ann" in step(url, "preview", role_1="date", role_5="date")


def test_only_what_was_previewed_is_imported(upload, step):
    url = upload(ONE)
    assert "Bob&lt;/b&gt; beat Ann" in step(url, "confirm-0", role_3="winner", role_2="loser")
    step(url, "confirm-0", role_3="winner", role_2="loser")
    assert not Match.objects.exists()


def test_a_file_with_bad_rows_cannot_be_confirmed_unless_they_are_skipped(upload, step):
    url = upload(ONE + "soon,Ann,Cy\n")
    assert "line 3, column Date" in step(url, "confirm-0")
    step(url, "preview", skip_bad_rows="on")
    assert "1 bad row skipped" in step(url, "confirm-1", skip_bad_rows="on")
    assert Match.objects.count() == 1


@pytest.mark.parametrize(("deaths", "status", "matches"), [(1, "done", 1), (3, "refused", 0)])
def test_an_import_outlives_its_worker_but_not_for_ever(
    admin_client, upload, monkeypatch, deaths, status, matches
):
    def die(*args, **kwargs):
        raise SystemExit

    admin_client.post(url := upload(ONE), {"step": "confirm-0"})
    with monkeypatch.context() as patch:
        patch.setattr(storing, "emit", die)
        for _ in range(deaths):
            with pytest.raises(SystemExit):
                run_jobs()
    assert 'value="1" max="1"' in admin_client.get(url).text
    assert not Match.objects.exists()
    run_jobs()
    assert (Upload.objects.get().status, Match.objects.count()) == (status, matches)


def test_a_discarded_or_abandoned_file_is_deleted(admin_client, upload):
    url, _ = upload(ONE), upload(ONE)
    folders = [waiting.folder for waiting in Upload.objects.order_by("updated_at")]
    admin_client.post(url, {"step": "discard"})
    prune_uploads(timezone.now() + timedelta(hours=1))
    assert [folder.exists() for folder in folders] == [False, True]
    prune_uploads(timezone.now() + uploads.KEPT_FOR)
    assert not folders[1].exists()
    assert not Upload.objects.exists()


def test_an_import_is_undone_with_a_reason(admin_client, blitz, upload, step):
    step(upload(ONE), "confirm-0")
    url = f"{IMPORTS}{Import.objects.get().pk}/undo/"
    assert url in admin_client.get(IMPORTS).text
    page = admin_client.get(url)
    assert "2 ratings would move" in page.text
    confirmed = {"step": "apply", "seal": page.context["seal"]}
    admin_client.post(url, {**confirmed, "reason": ""})
    assert ratings_of(blitz)
    admin_client.post(url, {**confirmed, "reason": "Wrong file"})
    assert not ratings_of(blitz)


@pytest.mark.parametrize("header", ["ID,Date,Winner,Loser", "Round,Date,Winner,Loser"])
def test_the_preview_of_an_undo_counts_what_a_sync_voided(blitz, load, header):
    first = f"{header}\n1,2024-01-02,Cy,Di\n"
    load(f"{first}2,2024-01-03,Ann,Bob")
    load(f"{first}2,2024-01-03,Bob,Ann", "--sync")
    impact = preview_undo(import_=Import.objects.latest("pk"), now=timezone.now())
    moves = {mover.player.name: (mover.before, mover.after) for mover in impact.movers}
    assert moves == {"Ann": (980, 1020), "Bob": (1020, 980)}


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("Nap;Nyertes;Vesztes\n2024-01-02;Ann;Bob", "Choose a role above each column"),
        ("Winner,Loser\nAnn,Bob", "under “Date of undated rows”"),
        ("Date,Winner,Loser\n01/02/2024,Ann,Bob", "Set “Date order” to Day first (dmy) for"),
        (
            "ID,Date,Winner,Loser\n,2024-01-02,A,B\n1,2024-01-02,A,B",
            "set the “Match ID” column to “Ignore”",
        ),
        ("Date,Winner,Loser,Type\n2024-01-02,Ann,Bob,Cup", "mark it as “Kind”"),
    ],
)
def test_advice_names_the_forms_fields_and_no_option(admin_client, upload, content, advice):
    page = admin_client.get(upload(content)).text
    assert advice in page
    assert not re.search(r"[ (]--[a-z]", page)


@pytest.mark.parametrize("shape", ["jsonl", "csv"])
def test_matches_are_downloaded_as_a_stream(admin_client, blitz, shape):
    match_id = play(blitz)
    url = f"{IMPORTS}export/{blitz.pk}.{shape}"
    assert url in admin_client.get(f"{IMPORTS}export/").text
    assert match_id.encode() in b"".join(admin_client.get(url).streaming_content)


def test_each_page_needs_its_permission(client, blitz, upload, step):
    step(url := upload(ONE), "confirm-0")
    client.force_login(user := UserFactory(is_staff=True))
    user.user_permissions.add(Permission.objects.get(codename="view_import"))
    pages = ["add/", "export/", f"export/{blitz.pk}.csv", f"{Import.objects.get().pk}/undo/"]
    assert {client.get(page).status_code for page in [url, *(IMPORTS + p for p in pages)]} == {403}


def test_a_file_without_dates_is_imported_once_it_is_given_one(blitz, upload, step):
    url = upload("Winner,Loser\nAnn,Bob\n")
    step(url, "preview", date="2024-01-02")
    assert "Imported 1 match" in step(url, "confirm-1", date="2024-01-02")


def test_a_discarded_upload_s_page_says_so(admin_client, upload, step):
    step(url := upload(ONE), "discard")
    assert "has been discarded" in admin_client.post(url, {"step": "discard"}, follow=True).text


def send(client, content, **fields):
    file = SimpleUploadedFile("club.csv", content)
    url = client.post(f"{IMPORTS}add/", {"file": file, **fields}).url
    run_jobs()
    return url


def test_an_encoding_is_chosen_with_one_click(admin_client, blitz, step):
    url = send(admin_client, ONE.replace("Ann", "Søren").encode("cp1252"), format=blitz.pk)
    [button] = re.findall(r'value="(encoding-[^"]+)">Søren<', admin_client.get(url).text)
    assert "Søren beat" in step(url, button)


def test_an_upload_creates_a_format_in_the_shape_that_its_columns_give(admin_client, step):
    table = b"Date,W,X,Y,Z\n2024-01-02,Ann,Al,Bob,Bo"
    url = send(admin_client, table, new_format="kicker/doubles", preset="club")
    columns = {"role_2": "winner", "role_3": "winner", "role_4": "loser", "role_5": "loser"}
    assert "Ann and Al beat Bob and Bo" in step(url, "preview", **columns)
    assert "Imported 1 match" in step(url, "confirm-1", **columns)
    assert len(ratings_of(Upload.objects.get().format)) == 4


def test_starting_ratings_are_uploaded(admin_client, blitz, step):
    url = send(admin_client, b"Name,Elo\nAnn,1500", format=blitz.pk, holds_ratings="on")
    assert "Imported 1 starting rating" in step(url, "confirm-0", holds_ratings="on")
    assert blitz.starting_ratings.get().rating == 1500


def test_a_downloaded_csv_tells_excel_its_encoding_and_reads_back(admin_client, blitz, load):
    play(blitz, "Zoë", "bob")
    content = admin_client.get(f"{IMPORTS}export/{blitz.pk}.csv").getvalue()
    assert content.startswith(b"\xef\xbb\xbfid,")
    assert "1 row passed over" in load(content)


@pytest.mark.parametrize(("answer", "matches"), [("same", 1), ("different", 2)])
def test_the_form_asks_about_a_match_of_the_same_day(
    admin_client, blitz, upload, step, answer, matches
):
    play(blitz, "Ann", "Bob", at=day(0, hours=18))
    url = upload("Date,Winner,Loser\n2025-01-01,Ann,Bob\n")
    page = admin_client.get(url).text
    assert "under “Same-day matches”" in page
    assert "confirm-0" not in page
    step(url, "preview", same_day=answer)
    assert f"Imported {matches - 1} match" in step(url, "confirm-1", same_day=answer)
    assert Match.objects.count() == matches


@pytest.mark.parametrize("pressed", ["preview", "confirm-0"])
def test_an_upload_whose_file_is_gone_says_so(upload, step, pressed):
    url = upload(ONE)
    uploads.file_of(waiting := Upload.objects.get()).unlink()
    page = step(url, pressed)
    assert "The uploaded file is gone" in page
    assert str(waiting.folder) not in page
