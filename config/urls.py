from allauth.socialaccount.models import SocialApp, SocialToken
from allauth.socialaccount.providers.openid.models import OpenIDNonce, OpenIDStore
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import include, path, re_path

from config.api import api, no_such_endpoint
from config.demo.views import sign_in_as_sample_player
from config.operations.first_staff import create_first_staff
from config.operations.health import healthz
from config.operations.metrics import metrics
from config.operations.moving import download_backup, make_backup, restore_at_first_run
from config.operations.user_admin import UserAdmin

# Providers are set up by environment, and their tokens are of no use to staff.
admin.site.unregister([OpenIDNonce, OpenIDStore, SocialApp, SocialToken])
admin.site.unregister(User)
admin.site.register(User, UserAdmin)

urlpatterns = [
    path("api/v1/", api.urls),
    re_path(r"^api/", no_such_endpoint, name="no-such-endpoint"),
    path("", include("pages.urls")),
    path("", include("pages.club.urls")),
    path("accounts/", include("pages.accounts.urls")),
    path("demo/", sign_in_as_sample_player, name="demo-sign-in"),
    path("admin/", admin.site.urls),
    path("setup/<str:token>/", create_first_staff, name="first-staff"),
    path("setup/<str:token>/restore/", restore_at_first_run, name="first-restore"),
    path("backups/", make_backup, name="make-backup"),
    path("backup.zip", download_backup, name="download-backup"),
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
]
