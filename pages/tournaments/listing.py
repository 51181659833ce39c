"""A format's tournaments, and who may organise them."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.reporting.people import may_appoint
from matchmaking.tournaments.models import Status
from matchmaking.tournaments.organisers import appoint_organiser, may_organise, organisers
from matchmaking.tournaments.reading import tournaments_of
from pages.play.buttons import no_button_pressed
from pages.tournaments.pressing import answer, takes_forms
from ratings.formats.registry import get_format

_PAGE_SIZE = 30


@takes_forms
def list_tournaments(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, user = get_format(game, format), request.user
    if request.method == "POST":
        if not isinstance(user, User):
            return redirect_to_login(request.path)
        return answer(request, lambda: _appoint(request, user))
    is_over = Case(When(status=Status.FINISHED, then=1), default=0)
    paginator = Paginator(tournaments_of(found).order_by(is_over, "-pk"), _PAGE_SIZE)
    page = paginator.get_page(request.GET.get("page"))
    context = {
        "format": found,
        "tournaments": page,
        "page": page.number,
        "pages": paginator.num_pages,
        "is_organiser": may_organise(user),
        "organisers": organisers() if may_appoint(user) else None,
    }
    return render(request, "pages/tournaments/list.html", context)


def _appoint(request: HttpRequest, user: User) -> None:
    appointed = "appoint" in request.POST
    if not (username := request.POST.get("appoint" if appointed else "unappoint")):
        raise no_button_pressed()
    appoint_organiser(user=user, username=username, appointed=appointed, now=timezone.now())
    said = _("{name} is now an organiser.") if appointed else _("{name} is not an organiser.")
    messages.success(request, said.format(name=username))
