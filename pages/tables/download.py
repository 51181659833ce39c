"""The League Table as CSV."""

import hashlib
from functools import partial

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from pages.layout.addresses import whole_number
from ratings.exporting.table_files import table_file
from ratings.formats.registry import get_format
from ratings.live.deferred import Work, defer
from ratings.live.lanes import Lane
from seasons.tables import choose_table


@require_safe
def download_table(request: HttpRequest, game: str, format: str) -> HttpResponseBase:
    found, ai = get_format(game, format), request.GET.get("ai") == "1"
    season, revision = request.GET.get("season"), whole_number(request, "revision")
    tag = request.GET.get("tag", "")
    choose = partial(
        choose_table, now=timezone.now(), season=season, ai=ai, revision=revision, tag=tag
    )
    table, scope, snapshot, _ = choose(found)
    if tag and not table.count():
        tag = "nobody"  # One file serves them all, or made-up tags could fill the disk.
    board = "-ai" if ai else ""
    key = f"{scope.pk}-{snapshot.pk if snapshot else 'live'}{board}"
    if tag:  # It is anyone's text, and the key names a file.
        key += f"-{hashlib.sha256(tag.encode()).hexdigest()[:32]}"

    def answer_all(names: list[str]) -> list[FileResponse]:
        # Several requests share this file. Reading the format again makes it current for them all.
        latest = get_format(game, format)
        with table_file(choose(latest).table, key=key, version=latest.tables_version) as path:
            return [
                FileResponse(
                    path.open("rb"),
                    as_attachment=True,
                    filename=name,
                    content_type="text/csv; charset=utf-8",
                )
                for name in names
            ]

    of_tag = f"-{slugify(tag.replace(':', ' '))}" if tag else ""
    name = f"{game}-{format}-{scope.slug or 'all-time'}{board}{of_tag}.csv"
    return defer(request, Work(Lane.FILES, key, name, answer_all))
