"""Moving a site with only a browser: download the old one's backup, and give it to the new one."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from config.operations.automatic_backups import kept_backups
from config.operations.backups import is_in_use, restore_backup
from config.operations.first_staff import FIRST_RUN_LOCK, is_first_run
from config.operations.tasks import back_up_on_request
from pages.accounts.double_clicks import once_per_tap
from ratings import db
from ratings.admin.confirm import say_why_it_failed
from ratings.jobs.waiting import wait_briefly
from ratings.journal.audit import audit
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Conflict, NotFound, Refusal


@login_required
@require_POST
def make_backup(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    if not settings.AUTOMATIC_BACKUPS:
        raise NotFound("backups_off", "This site keeps no backups. Set LADDERHOUSE_BACKUPS=true.")
    job = back_up_on_request.enqueue({}, actor=request.user, title="Back up now")
    if not (finished := wait_briefly(job)):
        return redirect("admin:ratings_job_change", job.pk)
    if finished.error:
        say_why_it_failed(request, finished)
    else:
        messages.success(request, "The backup is made, and ready to download.")
    return redirect("admin:index")


@login_required
@never_cache
@require_safe
def download_backup(request: HttpRequest) -> FileResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    if not (kept := kept_backups()):
        raise NotFound("no_backup", "No backup has been made yet.")
    name, actor = kept[0].path.name, request.user.get_username()
    audit("download backup", actor=actor, reason="From admin.", now=timezone.now(), file=name)
    return FileResponse(kept[0].path.open("rb"), as_attachment=True, filename=f"ladderhouse-{name}")


@login_not_required
@require_POST
def restore_at_first_run(request: HttpRequest, token: str) -> HttpResponse:
    """It is no job, because a restore replaces the table of jobs too."""
    try:
        onward = once_per_tap(request, lambda: _restore(request, token))
    except Refusal as refusal:
        messages.error(request, FormDoor().word(refusal.message))
        return redirect("first-staff", token)
    messages.success(request, _("The site is restored. Sign in as you did before."))
    return redirect(onward)


def _restore(request: HttpRequest, token: str) -> str:
    with db.lock(FIRST_RUN_LOCK):
        if not is_first_run(token):
            raise Http404
        if is_in_use():
            raise Conflict(
                "site_in_use", _("This site has games or members, so it cannot be restored.")
            )
        if not (file := request.FILES.get("backup")):
            raise Refusal("no_backup_chosen", _("Choose a backup to restore."))
        restore_backup(path=file, replace=False, progress=lambda done, total: None)
    return reverse("account_login")
