"""The command advises flags, and admin gives the same advice by the labels of its form."""

import re
from datetime import date

import pytest
from django.utils import timezone

from ratings.admin.import_forms import OptionsForm, UploadForm
from ratings.importing import summary
from ratings.importing.admin_door import LABELS, AdminDoor
from ratings.importing.options import Options
from ratings.importing.plan import make_plan
from ratings.messages.message import Setting
from ratings.messages.refusals import Refusal
from ratings.models import Player, Upload
from ratings.models.players import SELF_REGISTERED
from tests.factories import UserFactory, day, play
from tests.ratings.importing.wording import command_door

DUEL = "Date,Winner,Loser\n2024-01-02,Ann,Bob\n"
FLAG_OR_SETTING = re.compile(r"--[a-z]|\w=|import_ratings|[a-z]_[a-z]")


@pytest.fixture
def advice(blitz, read):
    """All that the command and admin say about a file."""

    def say(door, content, options):
        try:
            plan = make_plan(
                format=blitz,
                file_name="results.csv",
                reading=read(content, **options),
                options=Options(**options),
                now=timezone.now(),
            )
        except Refusal as refusal:
            return door.word(refusal.message)
        sections = [*summary.problems(plan, door), summary.how_it_was_read(plan, door)]
        return "\n".join(text for section in sections for text in (section.title, *section.lines))

    def advice(content, **options):
        command, admin = (say(door, content, options) for door in (command_door, AdminDoor()))
        assert not FLAG_OR_SETTING.search(admin)
        assert not re.search(r"(?i)\b(add|as in|with) “", admin)
        return command, admin

    return advice


def duel(column, *cells):
    return f"Date,Winner,Loser,{column}\n" + "".join(f"2024-01-02,Ann,Bob,{c}\n" for c in cells)


@pytest.mark.parametrize(
    ("content", "options", "flags", "labels"),
    [
        (DUEL, {}, "winner='Winner'", "“Winner” is 'Winner'"),
        (DUEL, {"date": "2024-01-01"}, "so --date is", "so “Date of undated rows” is"),
        (DUEL, {"starting_ratings": True}, "--column rating1=5", "in the table below"),
        (DUEL, {"holds_ratings": True}, "--column player=1", "above each column"),
        (DUEL + "soon,Ann,Cy", {}, "with --skip-bad-rows", "“Skip bad rows”"),
        (DUEL + ",Ann,Cy", {}, "--date 2025-03-01", "under “Date of undated rows”"),
        (DUEL + "240102,Ann,Cy", {}, "--date-order ymd", "“Date order”"),
        (DUEL + "01/02/2024,Ann,Cy", {}, "--date-order dmy", "“Date order” to Day first (dmy)"),
        (DUEL + "13/02/2024,A,B\n02/13/2024,A,B", {}, "--date-order mdy", "to Month first (mdy)"),
        ("Winner,Loser\nAnn,Bob", {}, "--column date=1", "Mark one as “Date”"),
        ("Nap;Nyertes;Vesztes\n2024-01-02;A;B", {}, "--no-header", "“The first row is a match”"),
        ("Name,Elo\nAnn,1500", {}, "import_ratings", "Tick “The file holds starting ratings”"),
        (
            "Date,1st,2nd,3rd\n2024-01-02,A,B,C",
            {"starting_ratings": True},
            "import_ratings",
            "tick “The file holds",
        ),
        (duel("Partner", "Cy"), {}, "--column ignore=4", "“Ignore”"),
        (duel("Notes", "draw"), {}, "--column draw=4", "set column 4 to “Drawn or not”"),
        (duel("Count", 2), {}, "--column ignore=4", "set column 4 to “Ignore”"),
        (duel("Result", "G"), {}, "--word G=win", "Say below"),
        (duel("Home,Away", "Owls,Voles"), {}, "--column ignore=2", "mark the others “Ignore”"),
        (duel("Type", "Cup"), {}, "--column kind=N", "as “Kind”"),
        (duel("ID", "", 1), {}, "--column id=none", "set the “Match ID” column to “Ignore”"),
        (
            duel("ID", 1) + "2024-01-03,Cy,Di,1",
            {},
            "--column id=none",
            "set the “Match ID” column to “Ignore”",
        ),
        (
            duel("Result", "odd"),
            {},
            "--column result=none",
            "set the “Result, or sets” column to “Ignore”",
        ),
        (
            duel("Draw", "maybe"),
            {},
            "--column draw=none",
            "set the “Drawn or not” column to “Ignore”",
        ),
        (
            "Date,Home,Away,Result,Neutral\n2024-01-02,A,B,1-0,maybe",
            {},
            "--column neutral=none",
            "set the “Neutral ground” column to “Ignore”",
        ),
        ("Date,Winners,Losers\n2024-01-02,A&B,C&D", {}, "--split '&'", "set “Between names” to &"),
        ("Date,Winner,Loser\n2024-01-02,A+B,C+D", {}, "--split '+'", "set “Between names” to +"),
        ("Date,Players,Winner\n2024-01-02,A B C,A", {}, "--split '+'", "set “Between names” to +"),
        (
            "Date,Match,Player,Team,Place\n2024-01-02,1,A,x,1\n2024-01-02,1,B,x,2",
            {},
            "--column team=none",
            "set the “Player's team” column to “Ignore”",
        ),
        (DUEL, {"encoding": "unheard-of"}, "--encoding cp1252", "set “Encoding” to cp1252"),
    ],
)
def test_each_door_gives_its_own_advice(advice, content, options, flags, labels):
    command, admin = advice(content, **options)
    assert flags in command
    assert labels in admin


def test_advice_about_the_log_is_each_door_s_own(advice, blitz, load):
    load(duel("ID", 1, 2))
    command, admin = advice(duel("ID", 1))
    assert "--sync or" in command
    assert "under “Rows since edited or removed”" in admin

    play(blitz, "Cy", "Di", at=day(0, hours=18))
    command, admin = advice("Date,Winner,Loser\n2025-01-01,Cy,Di")
    assert "--same-day same or --same-day different" in command
    assert "under “Same-day matches”" in admin


def test_the_question_about_members_is_each_door_s_own(advice):
    Player.objects.create(external_id=f"{SELF_REGISTERED}1", name="Ann", user=UserFactory())
    command, admin = advice(DUEL)
    assert "--members same or --members different" in command
    assert "under “Members' names”" in admin


def test_a_file_s_own_text_is_never_reworded(read):
    [bad] = read(DUEL + "--date {x},Ann,Cy").bad_rows
    assert bad.worded(AdminDoor()) == "line 3, column Date: '--date {x}' is not a date"


def test_every_label_that_advice_can_name_is_on_a_form(db):
    shown = {UploadForm(may_add_format=True)["preset"].label}
    for holds_ratings in False, True:
        table = {"headers": ["A"], "columns": {}}
        upload = Upload(options={"holds_ratings": holds_ratings}, report={"table": table})
        form = OptionsForm(upload)
        shown |= {field.label for field in form.settings()}
        shown |= {label for role, label in form["role_1"].field.choices if role}
    assert shown == set(LABELS.values())


def test_a_refusal_of_ambiguous_dates_holds_each_reading(read):
    with pytest.raises(Refusal) as stop:
        read(DUEL + "01/02/2024,Ann,Cy")
    assert stop.value.message.code == "ambiguous_dates"
    assert [choice.values for choice in stop.value.message.values["choices"].parts] == [
        {"order": Setting("date_order", "dmy"), "day": date(2024, 2, 1)},
        {"order": Setting("date_order", "mdy"), "day": date(2024, 1, 2)},
    ]
