from django.apps import AppConfig


class MatchmakingConfig(AppConfig):
    name = "matchmaking"

    MODERATOR_PERMISSIONS = [
        "matchmaking.ban_player",
        "matchmaking.cancel_openmatch",
        "matchmaking.cancel_ticket",
        "matchmaking.pardon",
        "matchmaking.pause_queue",
        "matchmaking.resolve_dispute",
        "matchmaking.view_abandonment",
        "matchmaking.view_amnesty",
        "matchmaking.view_ban",
        "matchmaking.view_noshow",
        "matchmaking.view_openmatch",
        "matchmaking.view_playerreport",
        "matchmaking.view_queue",
        "matchmaking.view_restriction",
        "matchmaking.view_ticket",
    ]

    def ready(self) -> None:
        import matchmaking.challenges.receivers
        import matchmaking.conduct.receivers
        import matchmaking.exporting
        import matchmaking.inbox.receivers
        import matchmaking.inbox.telling
        import matchmaking.receivers
        import matchmaking.reporting.receivers  # noqa: F401
