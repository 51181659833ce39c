from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.urls import include, path
from django.views.generic import TemplateView

urlpatterns = [
    path(
        "",
        login_required(TemplateView.as_view(template_name="account/overview.html")),
        name="account",
    ),
    # Not `allauth.urls`: its plain OpenID sign-in would fetch any address that a visitor names.
    path("", include("allauth.account.urls")),
    path("connections/", include("allauth.socialaccount.urls")),
    *(
        path("", include(f"allauth.socialaccount.providers.{provider}.urls"))
        for provider in settings.SOCIALACCOUNT_PROVIDERS
    ),
]
