import pytest
import time_machine

from ratings.messages.refusals import Refusal
from tests.ratings.importing.wording import refused


def table(*dates):
    return "Date;Winner;Loser\n" + "".join(f"{date};Ann;Bob\n" for date in dates)


@pytest.fixture
def dates_in(matches_in):
    return lambda *args, **options: [
        match.removesuffix(" Ann win Bob") for match in matches_in(*args, **options)
    ]


@pytest.mark.parametrize(
    "written",
    [
        *("2019-11-22", "20191122", "2019/11/22", "22/11/2019", "11/22/2019", "22.11.19"),
        *("22. 11. 2019", "22 Nov 2019", "22-Nov-19", "November 22nd, 2019", "Fri 22/11/2019"),
        *("43791", "2019-11-22T00:00:00.000Z", "11/22/2019 12:00 AM"),
    ],
)
def test_a_day_is_read_however_it_is_spelt(dates_in, written):
    assert dates_in(table(written)) == ["2019-11-22"]


@pytest.mark.parametrize(
    "written",
    [
        *("2019-11-22 18:30", "11/22/2019 6:30:00 PM", "22 Nov 2019, 6:30pm", "22.11.2019 18.30"),
        *("2019-11-22T20:00:00+01:30", "2019/11/22 1:30:00 p.m. GMT-5", "20191122T183000"),
        *("1574447400", "1574447400000", "43791.7708333333"),
    ],
)
def test_a_time_is_read_however_it_is_spelt(dates_in, written):
    assert dates_in(table(written)) == ["2019-11-22 18:30:00"]


def test_the_time_may_have_its_own_column_and_is_in_the_sites_zone(dates_in, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    rows = "Date,Time,Winner,Loser\n2024-01-02,12:15 PM,Ann,Bob\n2024-07-02,,Ann,Bob"
    assert dates_in(rows) == ["2024-01-02 11:15:00", "2024-07-01 22:00:00"]


def test_a_lone_time_column_may_hold_the_dates(dates_in):
    assert dates_in("Time,Winner,Loser\n2024-01-02 10:00,Ann,Bob") == ["2024-01-02 10:00:00"]


def test_one_telling_date_decides_the_order_of_the_whole_column(dates_in):
    assert dates_in(table("01/02/2024", "13/02/2024"))[0] == "2024-02-01"
    assert dates_in(table("01/02/2024", "02/13/2024"))[0] == "2024-01-02"


@pytest.mark.parametrize("written", ["01/02/2024", "1.2.2024", "24-02-13"])
def test_dates_that_fit_two_orders_are_refused_with_the_option(read, written):
    with refused(r"ambiguous.*line 2.*--date-order dmy"):
        read(table(written))


def test_the_option_settles_the_order(dates_in):
    assert dates_in(table("01/02/2024"), date_order="dmy") == ["2024-02-01"]
    assert dates_in(table("01/02/2024"), date_order="mdy") == ["2024-01-02"]


def test_dates_that_read_alike_in_both_orders_need_no_option(dates_in):
    assert dates_in(table("03/03/2024")) == ["2024-03-03"]


def test_a_column_in_two_orders_is_refused(read):
    with pytest.raises(Refusal, match=r"line 2 with '02/14/2024' on line 3"):
        read(table("13/02/2024", "02/14/2024"))


@time_machine.travel("2025-06-01")
def test_a_short_year_is_not_far_in_the_future(dates_in):
    assert dates_in(table("13/02/68", "13 Feb 68", "13/02/25")) == [
        *("1968-02-13", "1968-02-13", "2025-02-13")
    ]


@pytest.mark.parametrize(
    "written", ["", "2024", "March 2024", "3 March", "31/02/2024", "2024-01-02 25:00", "9" * 30]
)
def test_a_partial_or_impossible_date_is_a_bad_row(read, written):
    assert [bad.column for bad in read(table(written)).bad_rows] == ["Date"]


def test_a_file_without_dates_needs_one_from_the_user(read, dates_in):
    with refused("--date 2025-03-01"):
        read("Winner,Loser\nAnn,Bob")
    assert dates_in("Winner,Loser\nAnn,Bob", date="2024-05-06") == ["2024-05-06"]
