"""The filters and tags that the public pages share."""

from collections.abc import Collection
from typing import Any

from django import template
from django.utils import timezone

from pages.layout import ids, markup
from pages.layout.navigation import sibling_links, tab_links
from pages.matches import line_markup
from pages.tables.rows import row_markup
from ratings.engine.moments import FOREVER, to_datetime, to_moment
from ratings.journal.dirty_marks import marked_formats, recalculation_percent
from ratings.messages.words import duration, with_decimal_mark
from ratings.models import Format

register = template.Library()

register.filter("ago", markup.ago)
register.filter("amount", markup.amount)
register.filter("and_more", markup.and_more)
register.filter("badge", markup.badge)
register.filter("change", markup.change)
register.filter("date_at_time", markup.date_at_time)
register.filter("deviation", markup.deviation)
register.filter("duration", duration)
register.filter("number", markup.number)
register.filter("ordinal", markup.ordinal)
register.filter("place", markup.place)
register.filter("rank", markup.rank)
register.filter("result_mark", markup.result_mark)
register.filter("row_markup", row_markup)
register.filter("scope_name", markup.scope_name)
register.filter("segment", ids.segment)
register.filter("short_date", markup.short_date)
register.filter("signed", markup.signed)
register.filter("stake", markup.stake)
register.filter("strength", markup.strength)
register.filter("tier_classes", markup.tier_classes)
register.filter("time_left", markup.time_left)
register.filter("top_percent", markup.top_percent)
register.simple_tag(line_markup.members)
register.simple_tag(line_markup.opponents)


@register.filter
def percent(share: float) -> str:
    return with_decimal_mark(f"{share:.1%}".replace(".0%", "%"))


@register.simple_block_tag
def capture(content: str) -> str:
    """`{% capture as name %}` keeps markup, such as a list of links, for a translated sentence."""
    return content


@register.inclusion_tag("pages/layout/format_hero.html", takes_context=True)
def format_hero(context: template.RequestContext, format: Format) -> dict[str, Any]:
    request = context["request"]
    here, season = request.resolver_match.url_name, request.GET.get("season", "")
    return {
        "format": format,
        "siblings": sibling_links(format, here, season),
        "tabs": tab_links(format, here, season),
    }


@register.inclusion_tag("pages/layout/banners.html")
def format_banners(formats: Format | Collection[Format]) -> dict[str, Any]:
    """Announces recalculations and coming changes of rules."""
    now = timezone.now()
    formats = [formats] if isinstance(formats, Format) else list(formats)
    dirty = marked_formats([format.pk for format in formats]) if formats else set()
    percents = {f: recalculation_percent(f, now) for f in formats if f.pk in dirty}
    rules_end = {f: f.rulebook.era_at(to_moment(now)).ends for f in formats}
    return {
        "recalculating": [(f, done) for f, done in percents.items() if done is not None],
        "changing": [(f, to_datetime(at)) for f, at in rules_end.items() if at != FOREVER],
    }
