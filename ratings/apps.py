from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate


class RatingsConfig(AppConfig):
    name = "ratings"

    MODERATOR_PERMISSIONS = [
        "ratings.correct_match",
        "ratings.hide_player",
        "ratings.view_auditentry",
        "ratings.view_format",
        "ratings.view_game",
        "ratings.view_match",
        "ratings.view_player",
    ]

    def ready(self) -> None:
        import ratings.corrections.erasing_jobs
        import ratings.importing.erasing
        import ratings.importing.removing  # noqa: F401
        from ratings.accounts.names import allow_spaces_in_usernames
        from ratings.db.tuning import free_the_planner, hold_the_planner, tune_connection
        from ratings.site.moderators import create_moderator_group

        allow_spaces_in_usernames()
        connection_created.connect(tune_connection)
        pre_migrate.connect(free_the_planner, sender=self)
        post_migrate.connect(hold_the_planner, sender=self)
        post_migrate.connect(create_moderator_group, sender=self)
