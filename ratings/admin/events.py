"""Webhooks and their deliveries."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from ratings.admin.base import ReadOnlyAdmin, StaffAdmin
from ratings.events.webhooks import add_webhook, resume_webhooks
from ratings.models import Delivery, Event, Feed, Webhook


class WebhookForm(forms.ModelForm):
    types = forms.MultipleChoiceField(
        choices=[(name, name) for name in Event.Type.values],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none to send them all. Discord and Slack get match.made only if ticked.",
    )


@admin.register(Webhook)
class WebhookAdmin(StaffAdmin):
    """For superusers alone: a URL sends the server's requests anywhere, and the secret shows."""

    form = WebhookForm
    list_display = [
        "name",
        "game",
        "kind",
        "is_active",
        "behind",
        "failing_since",
        "its_deliveries",
    ]
    list_filter = ["game", "is_active"]
    actions = ["resume"]

    def _is_superuser(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = _is_superuser
    has_change_permission = has_delete_permission = _is_superuser

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        end = Feed.objects.filter(game=OuterRef("game")).values("last_position")
        return super().get_queryset(request).annotate(end_of_feed=Subquery(end))

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        chosen = ["game", "name", "kind", "url", "types", "batch_size", "is_active"]
        return [*chosen, "secret", "failing_since", "due_at", "its_deliveries"] if obj else chosen

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["game", "secret", "failing_since", "due_at", "its_deliveries"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Their deliveries go with them, and are too many to list."""
        names = [str(webhook) for webhook in objs]
        return names, {"webhooks": len(names)}, set(), []

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        if not change:
            add_webhook(obj, now=timezone.now())
            return
        obj.save(update_fields=form.changed_data)  # a worker may be moving its position
        if obj.is_active and {"url", "is_active"} & set(form.changed_data):
            resume_webhooks(Webhook.objects.filter(pk=obj.pk), now=timezone.now())

    @admin.display(description="events behind")
    def behind(self, webhook: Any) -> int:
        return (webhook.end_of_feed or 0) - webhook.position

    @admin.display(description="deliveries")
    def its_deliveries(self, webhook: Webhook) -> str:
        url = reverse("admin:ratings_delivery_changelist", query={"webhook__id__exact": webhook.pk})
        return format_html('<a href="{}">Show deliveries</a>', url)

    def pointless_actions(self, webhook: Webhook) -> dict[str, str]:
        is_well = webhook.is_active and not webhook.failing_since
        return {"resume": "This webhook is on, and is not failing."} if is_well else {}

    @admin.action(description="Switch on and retry now", permissions=["change"])
    def resume(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        resumed = resume_webhooks(webhooks, now=timezone.now())
        self.message_user(request, f"{resumed} switched on, and due now.")


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["events", "webhook", "created_at", "attempts", "answer", "delivered_at"]
    list_filter = ["webhook", ("delivered_at", admin.EmptyFieldListFilter)]

    def events(self, delivery: Delivery) -> str:
        return str(delivery)
