from typing import Any

from django import template
from django.conf import settings

register = template.Library()


@register.inclusion_tag("pages/layout/demo_invitation.html", takes_context=True)
def demo_invitation(context: template.RequestContext, look: str) -> dict[str, Any]:
    return {"is_offered": settings.DEMO and not context["user"].is_authenticated, "look": look}
