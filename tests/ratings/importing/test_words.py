"""Tables in a club's own language and words."""

import pytest

from ratings.importing.languages import languages
from ratings.importing.options import MEANINGS
from tests.ratings.importing.wording import refused, worded

DAY = "2024-01-02"
WIN, LOSS, DRAW = (f"{DAY} Ann {result} Bob" for result in ("win", "loss", "draw"))


def seats(reading):
    assert not reading.bad_rows
    return [[(e.player, e.place or e.result) for e in m.whole().entrants] for m in reading.entries]


@pytest.mark.parametrize(
    ("headers", "cells", "match"),
    [
        ("Datum;Heimmannschaft;Gastmannschaft;Tore Heim;Tore Gast", "Ann;Bob;1;2", LOSS),
        ("Datum;Weiß;Schwarz;Ergebnis", "Ann;Bob;Unentschieden", DRAW),
        ("Datum;Spieler 1;Spieler 2;1. Satz;2. Satz;Tiebreak", "Ann;Bob;4:0;3:4;5:7", LOSS),
        ("Fecha;Local;Visitante;Ganador", "Ann;Bob;visitante", LOSS),
        ("Date;Joueur 1;Joueur 2;Résultat", "Ann;Bob;Match nul", DRAW),
        ("Date;Équipe domicile;Équipe extérieur;Score", "Ann;Bob;2-1", WIN),
        ("Data;Local;Mandante;Visitante;Placar", "Porto;Ann;Bob;2-1", WIN),
        ("Data;Time A;Time B;Gols A;Gols B", "Ann;Bob;0;0", DRAW),
        ("Data;Giocatore;Avversario;Esito", "Ann;Bob;sconfitta", LOSS),
        ("Datum;Wit;Zwart;Uitslag", "Ann;Bob;remise", DRAW),
        ("Datum;Hemmalag;Bortalag;Mål hemma;Mål borta;Plats", "Ann;Bob;5;2;Hallen", WIN),
        ("Dato;Vinder;Taber;Uafgjort", "Ann;Bob;nej", WIN),
        ("Dato;Hjemmelag;Bortelag;Resultat", "Ann;Bob;uavgjort", DRAW),
        ("Pvm;Pelaaja 1;Pelaaja 2;Voittaja", "Ann;Bob;tasapeli", DRAW),
        ("Dagsetning;Hvítt;Svart;Úrslit", "Ann;Bob;0-1", LOSS),
        ("Date;P1;P2;Winner", "Ann;Bob;Bob & Ann", DRAW),
    ],
)
def test_common_headers_and_words_need_no_option(matches_in, headers, cells, match):
    assert matches_in(f"{headers}\n{DAY};{cells}") == [match]


def test_an_english_header_outranks_one_that_may_be_foreign(matches_in):
    table = f"Data,Timestamp,Time,Winner,Loser\nx,{DAY},18:30,Ann,Bob"
    assert matches_in(table) == [f"{DAY} 18:30:00 Ann win Bob"]


def test_a_word_that_is_also_a_name_counts_only_in_its_language(read, matches_in):
    assert matches_in(f"Datum,Vit,Svart,Vinnare\n{DAY},Ann,Bob,remi") == [DRAW]
    assert read(f"Date,White,Black,Winner\n{DAY},Ann,Bob,Rémi").bad_rows


def test_no_word_has_two_meanings_and_every_meaning_is_known():
    pairs = {pair for language in languages().values() for pair in language.cells.items()}
    assert len(dict(pairs)) == len(pairs)
    assert {meaning for _, meaning in pairs} == {*MEANINGS, "yes", "no"}


def results(header, *cells):
    return "\n".join([f"Date,P1,P2,{header}", *(f"{DAY},Ann,Bob,{cell}" for cell in cells)])


def test_any_other_word_is_named_and_can_be_given_a_meaning(read, matches_in):
    table = results("Result", "Hurra", "Oje", "1-0")
    assert "'Hurra', 'Oje'. If they are results, --word" in worded(read(table).notes[-1])
    assert matches_in(table, words={"hurra": "win", "OJE": "p2"}) == [WIN, LOSS, WIN]
    with refused("cannot mean 'won'"):
        read(table, words={"hurra": "won"})


@pytest.mark.parametrize(
    ("header", "letters", "words", "asked"),
    [
        ("Result", "VD", {}, "D, V"),
        ("Result", "VED", {"V": "win", "E": "draw"}, "has D,"),
        ("Resultado", "D", {}, "has D,"),
        ("Result", "WLT", {}, "has T,"),
        ("Uitslag", "WV", {}, "has V,"),
    ],
)
def test_an_ambiguous_letter_is_asked_about(read, header, letters, words, asked):
    with refused(f"{asked}.*--word"):
        read(results(header, *letters), words=words, skip_bad_rows=True)


@pytest.mark.parametrize(("header", "letters"), [("Result", "WLD"), ("Ergebnis", "HAD")])
def test_letters_that_belong_together_in_english_are_read(matches_in, header, letters):
    assert matches_in(results(header, *letters)) == [WIN, LOSS, DRAW]


@pytest.mark.parametrize("word", ["DNS", "dnr", "Did not play", "abwesend"])
@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (f"Date,Ann,Bob,Cy\n{DAY},1,2,@\n{DAY},1,@,@", {"place": "2-4"}),
        (f"Date,Ann,Bob,Cy\n{DAY},9,5,@\n{DAY},9,@,@", {"points": "2-4"}),
        (f"Date,Race,Name,Pos\n{DAY},1,Cy,@\n,,Ann,1\n,,Bob,2\n{DAY},2,Ann,1\n,,Cy,@", {}),
        (f"Date,Race,Name,Pts\n{DAY},1,Cy,@\n,,Ann,9\n,,Bob,5\n{DAY},2,Ann,1\n,,Cy,@", {}),
    ],
)
def test_one_who_did_not_start_is_absent(read, table, columns, word):
    reading = read(table.replace("@", word), columns=columns)
    assert (seats(reading), reading.fixtures) == ([[("Ann", 1), ("Bob", 2)]], 1)


def test_two_sides_that_both_won_have_drawn(read):
    rows = (f"1,{DAY},{seat},win" for seat in ("Ann,x", "Al,x", "Bob,y"))
    reading = read("\n".join(["Game,Date,Player,Team,Result", *rows]))
    assert seats(reading) == [[("Ann", "draw"), ("Al", "draw"), ("Bob", "draw")]]


def test_one_name_in_both_seats_of_a_side_is_one_player(read):
    reading = read(f"Date,Winner 1,Winner 2,Loser 1,Loser 2\n{DAY},Ann,ann,Bob,Bo")
    assert seats(reading) == [[("Ann", "win"), ("Bob", "loss"), ("Bo", "loss")]]


@pytest.mark.parametrize(
    "written",
    ["14. März 2025", "14 mars 2025", "14 de marzo de 2025", "vr 14 maart 2025", "14 Mar 2025"],
)
def test_a_month_may_be_named_in_any_of_the_languages(matches_in, written):
    table = f"Datum;Uhrzeit;Sieger;Verlierer\n{written};19:30 Uhr;Ann;Bob"
    assert matches_in(table) == ["2025-03-14 19:30:00 Ann win Bob"]


def test_a_month_that_could_be_two_is_no_date(read):
    assert read("Date;Winner;Loser\n14 jui 2025;Ann;Bob").bad_rows


def test_a_score_may_have_an_x_between_its_numbers(matches_in):
    assert matches_in(results("Placar", "2x1", "0 x 3")) == [WIN, LOSS]


def test_a_point_that_may_mark_thousands_is_not_guessed(read, matches_in):
    assert len(read(results("S1,S2", "1.200,950")).bad_rows) == 1
    assert matches_in(results("S1,S2", "59.123,60", "1.200,1.100")) == [LOSS, WIN]
