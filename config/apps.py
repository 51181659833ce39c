from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate, pre_migrate


class SiteConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from config.operations import automatic_backups

        # Django sends these once for each app that has models, and this one has none.
        ratings = apps.get_app_config("ratings")
        pre_migrate.connect(automatic_backups.back_up_before_migrating, sender=ratings)
        post_migrate.connect(automatic_backups.note_upgrade_finished, sender=ratings)
