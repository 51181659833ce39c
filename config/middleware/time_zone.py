"""The site's time zone, for the length of each request."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from config.middleware.failures import DATABASE_DOWN, GetResponse, database_is_down
from ratings.models.site_lease import current_site

# These answer even while the database does not.
_PROBES = {"/healthz", "/metrics"}


class TimeZoneMiddleware:
    """Times are shown and read in the site's zone. Commands and sweeps do the same themselves."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info in _PROBES:
            return self.get_response(request)
        try:
            zone = current_site().zone
        except DATABASE_DOWN as error:
            return database_is_down(request, error)
        if zone is timezone.get_default_timezone():  # An override costs a quick read 5%.
            return self.get_response(request)
        with timezone.override(zone):
            return self.get_response(request)
