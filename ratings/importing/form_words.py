"""An import's advice names the command's options. In admin, it has to name the form's fields."""

import re

_FOR_THE_FORM = {
    r"Name them by header or number, as in --column .*": "Choose them under “Columns” below.",
    r"as in --column date=1": "under “Date”",
    r"as in --date [-\d]+": "under “Date of every row”",
    r"as in --encoding (\w+)": r"such as \1, under “Encoding”",
    r"(add )?--column id=none": "set “Match ID” to None",
    r"add --column kind=N": "choose it under “Kind”",
    r"with --column duration=N": "under “Duration”",
    r"Void them with --sync .* --keep-missing": "Choose below whether to void or keep them",
    r"Add (?=--date-order)": "Choose ",
    r"--date-order\b": "the date order",
    r"--date\b": "“Date of every row”",
    r"--encoding\b": "“Encoding”",
    r"--skip-bad-rows\b": "“Skip bad rows”",
}


def in_form_words(text: str) -> str:
    for option, field in _FOR_THE_FORM.items():
        text = re.sub(option, field, text)
    return text
