"""How admin words an import's messages: by the labels of its form, and never by a command's flags.

The labels are here, and the form takes them from here, because a worker words the messages.
"""

from typing import Any

from ratings.importing.headers import ROLES
from ratings.importing.options import DATE_ORDERS, DURATION_CLOCKS, NO_COLUMN, column_field
from ratings.messages.doors import FormDoor

_COLUMN_FIELDS = {column_field(role): label for role, label in ROLES.items()}
LABELS = {
    "preset": "Its preset",
    "date_order": "Date order",
    "date": "Date of undated rows",
    "no_header": "The first row is a match",
    "sheet": "Sheet",
    "only": "Game or variant",
    "encoding": "Encoding",
    "split": "Between names",
    "duration_clock": "Clock",
    "lowest_wins": "The lowest score wins",
    "ai_level": "AI level",
    "starting_ratings": "Start from the file's ratings",
    "holds_ratings": "The file holds starting ratings",
    "members": "Members' names",
    "same_day": "Same-day matches",
    "mirrored": "Mirrored rows",
    "skip_bad_rows": "Skip bad rows",
    "changes": "Rows since edited or removed",
    **_COLUMN_FIELDS,
}
#: By field, the labels of the values that a message may advise.
CHOICES = {
    "mirrored": {"same": "Are one match", "different": "Are rematches"},
    "date_order": {key: f"{words.capitalize()} ({key})" for key, words in DATE_ORDERS.items()},
    "duration_clock": {key: f"{key} ({words})" for key, words in DURATION_CLOCKS.items()},
}

# A command's user adds a flag, but a form's user sets or ticks a field.
_SENTENCES = {
    "format_needs_preset": "{missing} Choose {preset} to create it.",
    "unknown_encoding": "The file is not text in {tried}. Save it as UTF-8, or name its encoding: "
    "for example, set {example}.",
    "several_games_in_file": "The file has matches of several games or variants: {choices}. "
    "Import each into a format of its own: for example, set {example}. To rate them together, "
    "set {together}.",
    "rows_now_read_differently": "Rows that were imported earlier and are now read differently: "
    "{count:,}. They stay as they are, unless you choose to void them under {option}.",
    "import_file_unreadable": "The uploaded file cannot be read: {why}. Upload it again.",
    "ignored_result": "Column {column} would be ignored, but on line {line} it says {cell!r}, and "
    "the row was read otherwise. To read it, set {reading}. If it is no result, set {ignoring}.",
    "ignored_sides": "Columns {others} would be ignored, but look like another pair of sides "
    "beside {read}. Mark the columns of those who are to be rated, and mark the others “Ignore”.",
    "ignored_sets": "Columns {columns} would be ignored, but look like further sets, which may "
    "change who won. Mark each “Result, or sets” or “Ignore”.",
    "ignored_count": "Column {column} would be ignored, but looks like a count of matches, and "
    "each row is rated once. Upload a table with a row for each match or, if this is one, set "
    "{ignoring}.",
    "ignored_decider": "The match on line {line} seems to be decided otherwise in {columns}, which "
    "would be ignored. To rate it so, give the file a Winner column. If not, mark each “Ignore”.",
    "ignored_colours": "Column {column} would be ignored, but on line {line} the first player has "
    "Black, so the result may be White's. If it is, write W or L instead. If it is the first "
    "player's, set {ignoring}.",
    "mirrored_rows": "The matches seem to be listed once for each side, as on lines {first} and "
    "{second}. To rate each once, set {once}. Otherwise, set {twice}.",
    "several_sheets": "The sheets {names} all look like results, and only one is read. Choose it: "
    "for example, set {example}.",
    "ambiguous_letters": "The column {column!r} has {letters}, which clubs use in different ways. "
    "Say below what each means.",
    "unknown_words": "Words not understood: {words}. If they are results, say below what each "
    "means.",
    "answers_remembered": "The answers given for an earlier file with these headers were used "
    "again. They can be changed below.",
    "column_role": "{role} is {title!r}",
    "kinds_not_read": "Every match is taken as ranked. If a column says otherwise, mark it "
    "as {option}.",
    "result_columns_unknown": "Cannot tell which columns hold the players and the result. Choose "
    "a role above each column below. If there is no header, tick {no_header}.",
    "rating_columns_unknown": "Cannot tell which columns hold the players and their ratings. "
    "Choose a role above each column below.",
    "no_rating_columns": "Found no columns of ratings. Mark them as such in the table below.",
    "table_of_ratings": "This is a table of ratings, not of matches. Tick {option}.",
    "no_ratings_to_start_from": "Only a table of two sides has ratings to start from. For a table "
    "of ratings, tick {option}.",
    "more_than_two_players": "The column {title!r} suggests more than two players a match, as in "
    "doubles. Mark every column of each side, or mark them as {players} or {ignore}.",
    "no_date_column": "Found no column of dates. Mark one as {column}, or rate the rows in "
    "their order on one day, given under {option}.",
    "row_without_date": "has no date. Give such rows one, under {option}",
    "date_needs_order": "{cell!r} is not a date until you choose a {option}",
    "ambiguous_dates": "The dates are ambiguous, such as {example}. Set {choices}.",
    "dates_in_two_orders": "The dates are not all in one order: compare {one} with {other}. "
    "Correct them, or set {day_first} or {month_first}.",
    "ambiguous_duration": "The duration {first}:{second} on line {line} is ambiguous. Set "
    "{as_minutes} for {first} minutes or {as_hours} for {first} hours.",
    "name_duration_column": "Mark their column as {option}",
    "name_separator_unknown": "Cannot tell what separates the names in a cell. Give it: for "
    "example, set {example}.",
    "one_name_or_several": "If each cell names several players, set {several}. If it is one name, "
    "set {one}.",
    "perhaps_several_names": "If each cell names several players, set {several}.",
    "row_without_id": "needs an ID, or set {without_ids}",
    "row_id_taken": "{id!r} is the ID of another match in this format. To ignore the IDs, "
    "set {ignoring}",
    "row_id_repeated": "{id!r} is also the ID of line {line}. To ignore the IDs, set {ignoring}",
    "cell_not_a_remark": "{cell!r} is not a score, a win or a draw. To ignore it, set {ignoring}",
    "cell_not_yes_or_no": "{cell!r} is not yes or no. To ignore it, set {ignoring}",
    "teammates_rows_differ": "{cause}. If each plays alone, set {ignoring}",
    "members_have_these_names": "Members already go by {listed}. Say whether the file means them, "
    "under {option}.",
    "same_day_or_not": "{rows} with the day, players and outcome of a match that was entered here, "
    "but another time. Say whether they are the same games, under {option}",
    "correct_or_skip": "Correct the file, or tick {skip} to take the rest",
    "void_or_keep": "Choose whether to void or keep them, under {option}",
}


class AdminDoor(FormDoor):
    sentences = {**FormDoor.sentences, **_SENTENCES}

    def __init__(self) -> None:
        super().__init__(labels=LABELS)

    def setting(self, field: str, value: Any) -> str:
        """An import's option reads on from "set", as in: set “Match ID” to None."""
        if field in _COLUMN_FIELDS:
            if value == NO_COLUMN:
                return f"the {self.name(field)} column to “{ROLES['ignore']}”"
            return f"column {value} to {self.name(field)}"
        if field not in LABELS:
            return super().setting(field, value)
        return f"{self.name(field)} to {CHOICES.get(field, {}).get(value, value)}"
