"""The parts that the players' pages share."""

from typing import Any

from django import template
from django.utils import timezone

from ratings.engine.moments import FOREVER, to_datetime, to_moment
from ratings.models import Format
from ratings.pages.navigation import sibling_links, tab_links
from ratings.settling.marks import recalculation_percent

register = template.Library()


@register.inclusion_tag("pages/parts/format_hero.html", takes_context=True)
def format_hero(context: template.RequestContext, format: Format) -> dict[str, Any]:
    request = context["request"]
    here, season = request.resolver_match.url_name, request.GET.get("season", "")
    return {
        "format": format,
        "siblings": sibling_links(format, here, season),
        "tabs": tab_links(format, here, season),
    }


@register.inclusion_tag("pages/parts/format_banners.html")
def format_banners(format: Format) -> dict[str, Any]:
    now = timezone.now()
    rules_end = format.rulebook.era_at(to_moment(now)).ends
    return {
        "format": format,
        "percent": recalculation_percent(format, now),
        "rules_change_at": None if rules_end == FOREVER else to_datetime(rules_end),
    }
