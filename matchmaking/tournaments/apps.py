from django.apps import AppConfig


class TournamentsConfig(AppConfig):
    name = "matchmaking.tournaments"

    MODERATOR_PERMISSIONS = ["tournaments.organise"]

    def ready(self) -> None:
        import matchmaking.tournaments.exporting
        import matchmaking.tournaments.pairing_job
        import matchmaking.tournaments.receivers  # noqa: F401
