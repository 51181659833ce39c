from allauth.account.views import signup
from django.conf import settings
from django.urls import include, path

from pages.accounts import inbox, invitations, language, own_player, views
from pages.accounts.double_clicks import survives_double_click

_PROVIDER_URLS = {
    "discord": "allauth.socialaccount.providers.discord.urls",
    "steam": "pages.accounts.steam",
}

urlpatterns = [
    path("", views.show_account, name="account"),
    path("signup/", survives_double_click(signup), name="account_signup"),
    path("link/<slug:token>/", views.follow_sign_in_link, name="sign-in-link"),
    path("claim/<slug:token>/", views.follow_claim_link, name="claim-link"),
    path("join/<slug:token>/", invitations.follow_invitation, name="invitation"),
    path("language/", language.switch_language, name="language"),
    path("inbox/", inbox.show_inbox, name="inbox"),
    path("unsubscribe/<str:token>/", inbox.unsubscribe, name="unsubscribe"),
    path("this-is-me/", own_player.ask, name="this-is-me"),
    path("name/", own_player.rename, name="rename-self"),
    path("data.json", own_player.download, name="own-data"),
    path("erase/", own_player.erase, name="erase-self"),
    path("password/reset/", views.reset_password, name="password-reset"),
    # Not `allauth.urls`: its plain OpenID sign-in would fetch any address that a visitor names.
    path("", include("allauth.account.urls")),
    path("connections/", include("allauth.socialaccount.urls")),
    *(path("", include(_PROVIDER_URLS[name])) for name in settings.SOCIALACCOUNT_PROVIDERS),
]
