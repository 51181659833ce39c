"""Driving admin's confirmation pages as a browser would."""

from django.urls import reverse


def list_url(model):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def choose(client, action, obj, **fields):
    body = {"action": action, "_selected_action": obj.pk, **fields}
    return client.post(list_url(type(obj)), body, follow=True)


def preview_and_apply(post, **fields):
    """`post` sends fields to the page. Returns the preview's page and the one after applying."""
    previewed = post(step="preview", **fields)
    return previewed, post(step="apply", seal=previewed.context["seal"], reason="Why", **fields)
