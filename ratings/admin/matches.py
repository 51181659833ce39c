"""Finding and entering matches, and the actions that correct them."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from ratings.admin.base import MAX_LISTED, ReadOnlyAdmin
from ratings.admin.confirm import confirm, confirm_change, one_at_a_time, signed_by
from ratings.admin.display import FormatFilter, grid, rerate
from ratings.admin.match_changes import FixMatch, VoidMatches
from ratings.admin.match_display import outcome_in_words, participants_table, sides_in_words
from ratings.admin.match_forms import FixForm, ResultForm, SidesForm, carried_over
from ratings.corrections.void_causes import ON_ITS_OWN, causes_of, describe_causes
from ratings.engine.eligibility import reason_names
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.journal.audit import audit
from ratings.matches.reading import describe_match
from ratings.matches.storing import store_results
from ratings.matches.verdicts import stored_reasons
from ratings.messages.words import why_excluded
from ratings.models import AuditEntry, Format, Match, Participant, Verdict
from ratings.players.search import search_players

_PLAYERS_SEARCHED = 5
_MATCHES_SHOWN = 10
_ROWS_OFFERED = (4, 6, 10, 16, 32, 64, MAX_PARTICIPANTS)
_ENTRY_INTRO = '<a href="{}">One against one</a>, or teams and places for up to {} players.'


class CountedFilter(admin.SimpleListFilter):
    title = parameter_name = "counted"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("1", "Yes"), ("0", "No")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "0":
            return queryset.filter(pk__in=Verdict.objects.filter(reasons__gt=0).values("match"))
        return queryset.filter(reasons=0) if self.value() == "1" else queryset


@admin.register(Match)
class MatchAdmin(ReadOnlyAdmin):
    list_display = ["external_id", "format", "players", "kind", "ended_at", "verdict_shown"]
    list_filter = [
        ("format", FormatFilter),
        "kind",
        "voided",
        CountedFilter,
        "ended_at",
    ]
    list_select_related = ["format__game"]
    search_fields = ["external_id"]
    search_help_text = "A match's ID, or a player's name or ID."
    ordering = ["-id"]
    sortable_by = []
    fields = ["external_id", "format", "participants_shown", "verdict_shown", "void_shown"]
    fields += ["kind", "started_at", "ended_at", "duration"]
    fields += ["score_text", "event", "metadata"]
    actions = ["void", "restore", "fix"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Match]:
        seats = Participant.objects.select_related("player").order_by("seat")
        matches = super().get_queryset(request).annotate(reasons=stored_reasons("pk"))
        return matches.prefetch_related(Prefetch("participants", seats))

    def search(self, request: HttpRequest, queryset: QuerySet, text: str) -> QuerySet:
        if found := list(Match.objects.filter(external_id=text.strip())):
            return queryset.filter(pk__in=[match.pk for match in found])
        played = Participant.objects.filter(player__in=search_players(text, _PLAYERS_SEARCHED))
        return queryset.filter(pk__in=played.order_by("-match_id").values("match")[:MAX_LISTED])

    def players(self, match: Match) -> str:
        return sides_in_words(match)

    @admin.display(description="verdict")
    def verdict_shown(self, match: Match) -> str:
        if (reasons := getattr(match, "reasons", None)) is not None:
            why = why_excluded(reason_names(reasons), match.kind)
            return f"Excluded: {why}" if reasons else "Counted"
        return "Waiting to be rated"

    @admin.display(description="void")
    def void_shown(self, match: Match) -> str:
        return _why_void(match)

    @admin.display(description="participants")
    def participants_shown(self, match: Match) -> str:
        return participants_table(match)

    def history_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        """A match's history is in the audit log."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (match := self.get_object(request, object_id)):
            return super().history_view(request, object_id, *args, **kwargs)
        entries = AuditEntry.objects.filter(format=match.format_id, details__has_key="matches")
        own = [e.pk for e in entries if match.external_id in e.details["matches"]]
        log = reverse("admin:ratings_auditentry_changelist")
        return redirect(f"{log}?id__in={','.join(map(str, own or [0]))}")

    def pointless_actions(self, match: Match) -> dict[str, str]:
        if not match.voided:
            return {"restore": "This match is not void."}
        # One that is void for another cause can be voided on its own too, so that it stays void.
        is_own = ON_ITS_OWN in causes_of(match.voided, match.void_causes)
        return {"void": "This match is void already."} if is_own else {}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.add_match")

    def has_correct_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.correct_match")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied

        def address(**changes: object) -> str:
            query = {name: value for name, value in (request.GET.dict() | changes).items() if value}
            return f"{request.path}?{urlencode(query)}"

        def apply(data: dict[str, Any]) -> str:
            format, report = data["format"], data["report"]
            signature = signed_by(request, {"reason": "Entered by hand."})
            with transaction.atomic():
                if store_results(format=format, reports=[report], now=signature["now"]).created:
                    audit("enter result", format=format, matches=[report.id], **signature)
            rerate([format])
            outcome = outcome_in_words(describe_match(format, report.id))
            stored = 'The result is stored: {}. <a href="{}">Enter another</a>'
            return format_html(stored, outcome, address(**carried_over(data)))

        asked = request.GET.get("players", "")
        rows = min(int(asked), MAX_PARTICIPANTS) if asked.isdecimal() and len(asked) < 9 else 0
        links = ((address(players=size), size) for size in _ROWS_OFFERED)
        sizes = format_html_join(", ", '<a href="{}">{}</a>', links)
        form = partial(SidesForm, rows=max(2, rows)) if rows else partial(ResultForm)
        return confirm(
            self,
            request,
            title="Enter a result",
            intro=format_html(_ENTRY_INTRO, address(players=None), sizes),
            form=partial(form, query=request.GET),
            apply=apply,
        )

    @admin.action(description="Void", permissions=["correct"])
    def void(self, request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse:
        return confirm_void(self, request, VoidMatches(by_format=_by_format(matches), voided=True))

    @admin.action(description="Restore", permissions=["correct"])
    def restore(self, request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse:
        return confirm_void(self, request, VoidMatches(by_format=_by_format(matches), voided=False))

    @admin.action(description="Fix the players, result or details", permissions=["correct"])
    @one_at_a_time
    def fix(self, request: HttpRequest, match: Match) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=f"Fix match {match}",
            form=partial(FixForm, match=match),
            change=lambda data: FixMatch(match=match, fix=data["fix"]),
            permissions=["ratings.correct_match"],
        )


def _by_format(matches: QuerySet[Match]) -> list[tuple[Format, list[int]]]:
    matches = matches.order_by()
    return [
        (format, list(matches.filter(format=format).values_list("pk", flat=True)))
        for format in Format.objects.filter(pk__in=matches.values("format"))
    ]


def confirm_void(
    model_admin: admin.ModelAdmin, request: HttpRequest, void: VoidMatches
) -> HttpResponse:
    keys = [pk for _, some in void.by_format for pk in some]
    verb, whose = "Void" if void.voided else "Restore", f" of {void.player}" if void.player else ""
    shown = Match.objects.filter(pk__in=keys[:_MATCHES_SHOWN]).prefetch_related(
        "participants__player"
    )
    rows = ((m, sides_in_words(m), m.ended_at, _why_void(m)) for m in shown)
    return confirm_change(
        model_admin,
        request,
        title=f"{verb} {len(keys):,} match{'' if len(keys) == 1 else 'es'}{whose}",
        intro=grid(["Match", "Players", "Ended", "Void"], rows),
        subject=void.subject(),
        change=lambda _: void,
        permissions=["ratings.correct_match"],
    )


def _why_void(match: Match) -> str:
    return "; ".join(describe_causes(causes_of(match.voided, match.void_causes))) or "no"
