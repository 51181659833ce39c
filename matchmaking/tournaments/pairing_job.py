"""Pairing as a job, since a large Swiss can take seconds."""

from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Note, Tournament
from matchmaking.tournaments.notes import tell_organiser
from matchmaking.tournaments.organisers import PERMISSION
from matchmaking.tournaments.rounds import Request, check_request, no_pairing, pair_round
from ratings.jobs.functions import Actor, job_function
from ratings.jobs.waiting import wait_briefly
from ratings.messages.refusals import Conflict
from ratings.models import Job


def ask_for_round(tournament: Tournament, request: Request, *, actor: Actor, now: datetime) -> bool:
    """Whether it is paired by now. If not, the job goes on. Call it outside any transaction."""
    check_request(tournament, request, now)
    if is_pairing(tournament):
        return False
    arguments = {"tournament": tournament.pk, "request": request._asdict()}
    job = _pair.enqueue(arguments, actor=actor, permissions=[PERMISSION], key=_key(tournament))
    if not (finished := wait_briefly(job)):
        return False
    tournament.refresh_from_db()
    if finished.error or not finished.outcome:
        # The refusal says it, so the organiser needs no note.
        tournament.notes.filter(kind=Note.Kind.NOT_PAIRED).update(is_read=True)
        if not finished.error:
            raise no_pairing(tournament, request)
        raise Conflict("pairing_failed", _("It was not paired. {cause}"), cause=finished.error)
    return True


def is_pairing(tournament: Tournament) -> bool:
    return Job.objects.filter(name=_pair.name, key=_key(tournament), finished_at=None).exists()


def _key(tournament: Tournament) -> str:
    return f"tournament {tournament.pk}"


def _tell_of_failure(job: Job) -> None:
    round = job.arguments["request"]["round"]
    for tournament in Tournament.objects.filter(pk=job.arguments["tournament"]):
        if round > tournament.round or job.arguments["request"]["again"]:
            tell_organiser(tournament, Note.Kind.NOT_PAIRED, timezone.now(), round=round)


@job_function("pair round", is_change=True, on_error=_tell_of_failure)
def _pair(job: Job, *, tournament: int, request: dict[str, Any]) -> bool:
    """False if the rules allow no pairing."""
    if job.has_acted:
        return True
    found, asked = Tournament.objects.get(pk=tournament), Request(**request)
    try:
        pair_round(found, asked, actor=job.actor, now=timezone.now())
    except Conflict as refusal:
        if refusal.message.code != no_pairing(found, asked).message.code:
            raise
        _tell_of_failure(job)
        return False
    return True
