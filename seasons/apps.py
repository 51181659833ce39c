from django.apps import AppConfig


class SeasonsConfig(AppConfig):
    name = "seasons"

    MODERATOR_PERMISSIONS = ["seasons.view_season"]
