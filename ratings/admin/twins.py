"""What staff see and choose when a merge would put a match in the log twice."""

from django import forms
from django.template.loader import render_to_string

from ratings.corrections.twins import twins_in_merge
from ratings.matches.meetings import Meeting
from ratings.matches.wording import seats_in_words
from ratings.models import Player


def keeps_twins_field() -> forms.BooleanField:
    return forms.BooleanField(
        label="Keep matches that look the same",
        required=False,
        help_text="The preview lists those entered under both players. One of each pair is kept, "
        "unless you tick this.",
    )


def twins_html(source: Player, into: Player, keeps_both: bool) -> str:
    twins = [
        (one.format, [(meeting, _in_words(meeting)) for meeting in (one.kept, one.dropped)])
        for one in twins_in_merge(source, into)
    ]
    return render_to_string("admin/twins.html", {"twins": twins, "keeps_both": keeps_both})


def _in_words(meeting: Meeting) -> str:
    return seats_in_words([seat.player.name_and_id for seat in meeting.seats], meeting.endings)
