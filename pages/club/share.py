"""Staff's page for a ladder's links, and claim links for everyone."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required, permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from pages.layout.addresses import whole_number
from ratings.accounts.links import create_claim_links, unclaimed_players
from ratings.formats.registry import get_format
from ratings.models import ClaimRequest
from ratings.models.site_lease import current_site
from ratings.site.ladder_links import Purpose, live_links, revoke, share

CLAIM_LINKS_A_PAGE = 1000
_REVOKED = {
    Purpose.INVITATION.value: _("The invitation link no longer works."),
    Purpose.SCREEN.value: _("The screen link no longer works."),
    Purpose.EMBED.value: _("The embed link no longer works."),
}


@login_required
@permission_required("ratings.change_sitesettings", raise_exception=True)
@never_cache
def share_ladder(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now, actor = get_format(game, format), timezone.now(), request.user.get_username()
    links = {link.purpose: link for link in live_links(now).filter(format=found)}
    if request.method == "POST":
        if (purpose := request.POST.get("make", "")) in Purpose.values:
            share(found, Purpose(purpose), actor=actor, now=now)
        # By its token, so that a page left open cannot revoke a newer link.
        for link in links.values():
            if link.token == request.POST.get("revoke"):
                revoke(link, actor=actor, now=now)
                messages.success(request, _REVOKED[link.purpose])
        return redirect(request.path)
    paths = {purpose: link.path for purpose, link in links.items()}
    if not current_site().is_private:
        paths = {page: reverse(page, args=[game, format]) for page in ("screen", "embed")} | paths
    context = {
        "format": found,
        "links": links,
        "addresses": {purpose: settings.SITE_URL + path for purpose, path in paths.items()},
        "waiting": ClaimRequest.objects.count(),
    }
    return render(request, "club/share.html", context)


@login_required
@permission_required("ratings.change_player", raise_exception=True)
@never_cache
def make_claim_links(request: HttpRequest) -> HttpResponse:
    after = min(max(whole_number(request, "after") or 0, 0), 2**63 - 1)
    found = list(unclaimed_players().filter(pk__gt=after).order_by("pk")[: CLAIM_LINKS_A_PAGE + 1])
    players = found[:CLAIM_LINKS_A_PAGE]
    context = {"count": len(players), "last": players[-1] if len(found) > len(players) else None}
    links = {}
    if request.method == "POST" and players:
        players.sort(key=lambda player: player.folded_name)
        links = create_claim_links(players, actor=request.user.get_username(), now=timezone.now())
    return render(request, "club/claim_links.html", context | {"links": list(links.items())})
