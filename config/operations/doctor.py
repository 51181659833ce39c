"""Checks on an installation. Each returns what it found, and says what to do about a fault."""

import shutil
import subprocess
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.core.mail import get_connection
from django.template.defaultfilters import filesizeformat

from config.operations.automatic_backups import backup_fault, folder, kept_backups
from config.operations.health import MAX_RATING_LAG, is_beat_ticking, last_tick, rating_lag
from ratings import db
from ratings.site.mail_delivery import diagnose, mail_failure

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CLOCK_LEEWAY = timedelta(seconds=30)
_LEAST_FREE_BYTES = 2**30


class Finding(NamedTuple):
    is_fault: bool
    text: str


def _fine(text: str) -> Finding:
    return Finding(False, text)


def _fault(text: str) -> Finding:
    return Finding(True, text)


def check_address(now: datetime) -> Finding:
    url, host = settings.SITE_URL, urlsplit(settings.SITE_URL).hostname
    try:
        answer = requests.get(f"{url}/healthz?only=database", timeout=10, allow_redirects=False)
    except requests.exceptions.SSLError:
        return _fault(
            f"{url} has no valid certificate. Caddy gets one once {host} points at this machine "
            "and ports 80 and 443 are open. Its log says more: journalctl -u caddy"
        )
    except requests.RequestException:
        if host in _LOOPBACK:
            return _fault(
                f"Nothing answers at {url}. Start the site, or set LADDERHOUSE_URL to its address."
            )
        return _fault(
            f"Nothing answers at {url}. Check that the site and any proxy are running, that "
            f"{host} points at this machine, and that LADDERHOUSE_URL is right."
        )
    if answer.status_code in (502, 504):
        return _fault(f"The proxy at {url} cannot reach the site. Start it, on the proxy's port.")
    if not answer.content.startswith(b'{"ok":true'):
        return _fault(
            f"{url} answered {answer.status_code}, and not as a healthy Ladderhouse. Give the "
            "running site this LADDERHOUSE_URL too, and have the proxy pass the Host header on."
        )
    if host in _LOOPBACK:
        return _fine(f"{url} answers, on this machine only. To publish it, run host_site DOMAIN.")
    if not url.startswith("https:"):
        return _fault(f"{url} sends passwords unencrypted. For HTTPS, run host_site DOMAIN.")
    return _fine(f"{url} answers.")


def check_mail(now: datetime) -> Finding:
    if not settings.SENDS_EMAIL:
        return _fine("None is sent, so staff reset passwords. To send mail, set EMAIL_URL.")
    try:
        with get_connection():
            pass
    except OSError as error:
        return _fault(diagnose(error)[1])
    if failure := mail_failure():
        return _fault(f"An email was not sent {naturaltime(failure.at)}. {failure.cause}")
    return _fine("The mail server accepts our connection.")


def check_clock(now: datetime) -> Finding:
    advice = "Results are ordered by time, so on each machine run: timedatectl set-ntp true"
    if db.IS_POSTGRES and abs(db.query("SELECT now()")[0][0] - now) > _CLOCK_LEEWAY:
        return _fault(f"The database's clock differs from this machine's. {advice}")
    if (tick := last_tick()) and tick - now > _CLOCK_LEEWAY:
        return _fault(f"A worker's clock is ahead of this machine's. {advice}")
    if _is_synchronised() is False:
        return _fault(f"This machine's clock is not kept in step with a time server. {advice}")
    return _fine(f"It is {now:%Y-%m-%d %H:%M} UTC.")


def _is_synchronised() -> bool | None:
    """None where there is no systemd to ask."""
    if not (program := shutil.which("timedatectl")):
        return None
    command = [program, "show", "--property=NTPSynchronized", "--value"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return {"yes": True, "no": False}.get(said.strip())


def check_disk(now: datetime) -> Finding:
    free = shutil.disk_usage(settings.DATA_DIR).free
    found = f"{filesizeformat(free)} is free in {settings.DATA_DIR}."
    if free < _LEAST_FREE_BYTES:
        return _fault(f"Only {found} Make room: a full disk stops results.")
    return _fine(found)


def check_backups(now: datetime) -> Finding:
    if not settings.AUTOMATIC_BACKUPS:
        return _fine("They are off, so make your own, or set LADDERHOUSE_BACKUPS=true.")
    if fault := backup_fault(now):
        return _fault(fault)
    if not (kept := kept_backups()):
        return _fine("The first is made within ten minutes of the running site's first use.")
    return _fine(f"The last was {naturaltime(kept[0].made_at)}. Copy {folder()} elsewhere too.")


def check_workers(now: datetime) -> Finding:
    if not is_beat_ticking(now):
        start = "`celery -A config worker` and `celery -A config beat`"
        start = start if settings.BROKER_URL else "`serve`"
        return _fault(f"None is running, so no queue is matched or season closed. Start {start}.")
    if rating_lag(now) > MAX_RATING_LAG:
        return _fault("Results have waited over five minutes to be rated. Read the worker's log.")
    return _fine("They are running, and the ratings are up to date.")


CHECKS: dict[str, Callable[[datetime], Finding]] = {
    "address": check_address,
    "mail": check_mail,
    "clock": check_clock,
    "disk": check_disk,
    "backups": check_backups,
    "workers": check_workers,
}
