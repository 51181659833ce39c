"""The queues, the tickets that wait in them, and the matches that they have made."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, F, Max, Min, OuterRef, Prefetch, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from matchmaking.admin.base import ActionAdmin
from matchmaking.models import OpenMatch, Queue, QueueSettings, Ticket
from matchmaking.queue.configuring import configure_queue
from matchmaking.queue.open_matches import cancel_for_staff
from matchmaking.queue.tickets import remove_tickets
from matchmaking.reporting.wording import named_sides
from ratings.admin.confirm import ReasonForm, confirm, signed_by
from ratings.admin.display import FormatFilter
from ratings.messages.words import duration, plural
from ratings.models.fixtures import Fixture, FixtureSeat


class SettingsForm(forms.ModelForm, ReasonForm):
    class Meta:
        model = QueueSettings
        fields = [f.name for f in QueueSettings._meta.fields if f.editable and not f.primary_key]


class CancelForm(ReasonForm):
    requeue = forms.BooleanField(
        label="Put the players back", required=False, help_text="They keep the time they waited."
    )


def _count_per_format(rows: QuerySet) -> Subquery:
    counts = rows.filter(format=OuterRef("pk")).values("format").annotate(count=Count("*"))
    return Subquery(counts.values("count"))


@admin.register(Queue)
class QueueAdmin(ActionAdmin):
    action_permission = "pause_queue"
    list_display = ["__str__", "running", "run_by", "makes", "waiting", "open_matches"]
    list_display_links = ["__str__"]
    list_filter = ["game"]
    search_fields = ["name", "game__name"]
    actions = ["pause", "resume"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Queue.objects.select_related("game", "queue_settings").annotate(
            ticket_count=_count_per_format(Ticket.objects.waiting().filter(leader=None)),
            match_count=_count_per_format(Fixture.objects.open()),
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **more: Any) -> Any:
        queue = self.get_object(request, object_id)
        if not (queue and request.user.has_perm("matchmaking.change_queuesettings")):
            return super().change_view(request, object_id, *args, **more)

        def apply(data: dict[str, Any]) -> str:
            values = {name: data[name] for name in SettingsForm.Meta.fields}
            configure_queue(queue, **values, **signed_by(request, data))
            return f"The queue of {queue} runs with these settings now."

        form = partial(SettingsForm, instance=QueueSettings.of(queue))
        return confirm(self, request, title=f"Queue of {queue}", form=form, apply=apply)

    @admin.display(boolean=True)
    def running(self, queue: Queue) -> bool:
        return not QueueSettings.of(queue).paused

    def run_by(self, queue: Queue) -> str:
        return queue.rules.run_by

    def makes(self, queue: Queue) -> str:
        sides, size = QueueSettings.of(queue).shape_under(queue.rules)
        return f"{size}v{size}" if sides == 2 else f"{sides} sides of {size}"

    def waiting(self, queue: Any) -> int:
        return queue.ticket_count or 0

    def open_matches(self, queue: Any) -> int:
        return queue.match_count or 0

    def pointless_actions(self, queue: Queue) -> dict[str, str]:
        if self.running(queue):
            return {"resume": "This queue is running already."}
        return {"pause": "This queue is paused already."}

    @admin.action(description="Pause", permissions=["act"])
    def pause(self, request: HttpRequest, queues: QuerySet[Queue]) -> HttpResponse:
        intro = "Nobody can join or be paired. Waiting tickets keep their place until they expire."
        return self._set_paused(request, queues, True, intro)

    @admin.action(description="Resume", permissions=["act"])
    def resume(self, request: HttpRequest, queues: QuerySet[Queue]) -> HttpResponse:
        return self._set_paused(request, queues, False, "Pairing starts again within a second.")

    def _set_paused(
        self, request: HttpRequest, queues: QuerySet[Queue], paused: bool, intro: str
    ) -> HttpResponse:
        verb, count = "Pause" if paused else "Resume", plural(len(queues), "queue")

        def apply(data: dict[str, Any]) -> str:
            for queue in queues:
                configure_queue(queue, paused=paused, **signed_by(request, data))
            return f"{verb}d {count}."

        return confirm(self, request, title=f"{verb} {count}", intro=intro, apply=apply)


@admin.register(Ticket)
class TicketAdmin(ActionAdmin):
    """The live queue, the longest wait first."""

    action_permission = "cancel_ticket"
    list_display = [
        "player",
        "party_of",
        "format",
        "mode",
        "pool",
        "rating",
        "waited",
        "tolerance",
        "gap",
    ]
    list_filter = [("format", FormatFilter), "mode"]
    search_fields = ["player__name", "player__external_id__exact"]
    ordering = ["waiting_since"]
    actions = ["remove"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        waiting = Ticket.objects.waiting()
        same_queue = {name: OuterRef(name) for name in ("format", "mode", "pool")}
        others = waiting.filter(**same_queue).exclude(pk=OuterRef("pk")).values("rating")
        above = others.filter(rating__gte=OuterRef("rating")).order_by("rating")[:1]
        below = others.filter(rating__lt=OuterRef("rating")).order_by("-rating")[:1]
        return waiting.select_related(
            "player", "leader__player", "format__game", "format__queue_settings"
        ).annotate(gap_above=Subquery(above) - F("rating"), gap_below=F("rating") - Subquery(below))

    def party_of(self, ticket: Ticket) -> str | None:
        return ticket.leader.player.name if ticket.leader else None

    @admin.display(ordering="-waiting_since")
    def waited(self, ticket: Ticket) -> str:
        return duration(ticket.waited_seconds(timezone.now()))

    def tolerance(self, ticket: Ticket) -> str:
        policy = QueueSettings.of(ticket.format).policy
        waited = ticket.waited_seconds(timezone.now())
        return "overdue" if waited >= policy.overdue_seconds else f"±{policy.tolerance(waited)}"

    @admin.display(description="gap to the nearest")
    def gap(self, ticket: Any) -> int | None:
        return min({ticket.gap_above, ticket.gap_below} - {None}, default=None)

    @admin.action(description="Take out of the queue", permissions=["act"])
    def remove(self, request: HttpRequest, tickets: QuerySet[Ticket]) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            removed = remove_tickets(tickets, **signed_by(request, data))
            return f"Cancelled {plural(removed, 'ticket')}."

        title = f"Cancel {plural(tickets.count(), 'ticket')}"
        subject = sorted(tickets.values_list("pk", flat=True))
        return confirm(self, request, title=title, subject=subject, apply=apply)


@admin.register(OpenMatch)
class OpenMatchAdmin(ActionAdmin):
    action_permission = "cancel_openmatch"
    list_display = ["external_id", "format", "kind", "players", "gap", "open_for"]
    list_filter = [("format", FormatFilter)]
    search_fields = ["external_id__exact", "seats__player__name"]
    ordering = ["pk"]
    actions = ["cancel"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        tickets = Ticket.objects.filter(fixture=OuterRef("pk")).values("fixture")
        gaps = tickets.annotate(gap=Max("rating") - Min("rating")).values("gap")
        seats = FixtureSeat.objects.select_related("player")
        return (
            OpenMatch.objects.open()
            .select_related("format__game")
            .prefetch_related(Prefetch("seats", seats))
            .annotate(rating_gap=Subquery(gaps))
        )

    def players(self, match: OpenMatch) -> str:
        return " vs ".join(name for name, _ in named_sides(match.seats.all()))

    def gap(self, match: Any) -> int | None:
        return match.rating_gap

    @admin.display(ordering="-started_at")
    def open_for(self, match: Any) -> str:
        if not match.started_at:
            return "played, and awaiting an answer"
        return duration(max(0, (timezone.now() - match.started_at).total_seconds()))

    @admin.action(description="Cancel", permissions=["act"])
    def cancel(self, request: HttpRequest, matches: QuerySet[OpenMatch]) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            done = cancel_for_staff(matches, requeue=data["requeue"], **signed_by(request, data))
            return f"Cancelled {plural(done, 'match')}."

        return confirm(
            self,
            request,
            title=f"Cancel {plural(matches.count(), 'match')}",
            intro="No rating changes, and nobody is blamed. A later result is still taken.",
            form=CancelForm,
            subject=sorted(matches.values_list("pk", flat=True)),
            apply=apply,
        )
