from django.contrib import admin
from django.urls import path, re_path

from config.api import api, no_such_endpoint
from config.first_staff import create_first_staff

urlpatterns = [
    path("api/v1/", api.urls),
    re_path(r"^api/", no_such_endpoint),
    path("admin/", admin.site.urls),
    path("setup/<str:token>/", create_first_staff, name="first-staff"),
]
