"""An import's advice names the command's options. In admin, it has to name the form's fields."""

import re

_FOR_THE_FORM = {
    r"Name them by header or number, as in --column .*?\.(?= The columns|$)": (
        "Choose them under “Columns” below."
    ),
    r"Name every column of each side.*ignore=\d+": (
        "Under “Columns”, choose every column of each side, or “All the players”, or “Not players”"
    ),
    r"(Read it with|Use) import_ratings": "Tick “The file holds starting ratings”",
    r"add --column result=none": "set “Result, or sets” to None",
    r"add --column draw=none": "set “Drawn or not” to None",
    r"add --column team=none": "set “Player's team” to None",
    r"(add|as in) --split (\S+?)(?=\.( |$))": r"put \2 under “Between names”",
    r"Add (?=--duration-clock)": "Choose ",
    r"--duration-clock\b": "the clock",
    r"as in --column date=1": "under “Date”",
    r"as in --date [-\d]+": "under “Date of undated rows”",
    r"as in --encoding (\w+)": r"such as \1, under “Encoding”",
    r"(add )?--column id=none": "set “Match ID” to None",
    r"add --column kind=N": "choose it under “Kind”",
    r"with --column duration=N": "under “Duration”",
    r"Void them with --sync .* --keep-missing": "Choose below whether to void or keep them",
    r"Add (?=--date-order)": "Choose ",
    r"--date-order\b": "the date order",
    r"--date\b": "“Date of undated rows”",
    r"--encoding\b": "“Encoding”",
    r"with --members same or --members different": "under “Members' names”",
    r"with --same-day same or --same-day different": "under “Same-day matches”",
    r"--skip-bad-rows\b": "“Skip bad rows”",
}


def in_form_words(text: str) -> str:
    for option, field in _FOR_THE_FORM.items():
        text = re.sub(option, field, text)
    return text
