from django.conf import settings
from django.urls import include, path

from ratings.accounts import views

urlpatterns = [
    path("", views.show_account, name="account"),
    path("link/<slug:token>/", views.follow_sign_in_link, name="sign-in-link"),
    path("claim/<slug:token>/", views.follow_claim_link, name="claim-link"),
    path("password/reset/", views.reset_password, name="password-reset"),
    # Not `allauth.urls`: its plain OpenID sign-in would fetch any address that a visitor names.
    path("", include("allauth.account.urls")),
    path("connections/", include("allauth.socialaccount.urls")),
    *(
        path("", include(f"allauth.socialaccount.providers.{provider}.urls"))
        for provider in settings.SOCIALACCOUNT_PROVIDERS
    ),
]
