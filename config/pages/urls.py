from django.urls import path, register_converter
from django.views.generic import TemplateView

from ratings.pages.ids import IdConverter

register_converter(IdConverter, "id")

_FORMAT = "games/<slug:game>/<slug:format>/"
_frame = TemplateView.as_view(template_name="base.html")

urlpatterns = [
    path("", _frame, name="home"),
    path("me/", _frame, name="me"),
    path("ai/", _frame, name="ai"),
    path("players/<id:player>/", _frame, name="player"),
    path(_FORMAT, _frame, name="table"),
    path(f"{_FORMAT}last/", _frame, name="last"),
    path(f"{_FORMAT}top/", _frame, name="top"),
    path(f"{_FORMAT}rules/", _frame, name="rules"),
    path(f"{_FORMAT}matches/<id:match>/", _frame, name="match"),
    path(f"{_FORMAT}players/<id:player>/", _frame, name="profile"),
]
