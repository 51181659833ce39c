from django.contrib.admin.apps import AdminConfig


class StaffConfig(AdminConfig):
    default_site = "config.operations.admin_site.StaffSite"
