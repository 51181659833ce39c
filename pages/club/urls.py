from django.urls import path

from pages.club import displays, look, share

_FORMAT = "games/<slug:game>/<slug:format>/"

urlpatterns = [
    path("site/colours.css", look.show_colours, name="site-colours"),
    path("site/logo.png", look.show_logo, name="site-logo"),
    path("site/claim-links/", share.make_claim_links, name="claim-links"),
    path(f"{_FORMAT}share/", share.share_ladder, name="share"),
    path(f"{_FORMAT}embed/", displays.show_embed, name="embed"),
    path(f"{_FORMAT}screen/", displays.show_screen, name="screen"),
]
