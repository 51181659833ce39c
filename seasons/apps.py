from django.apps import AppConfig


class SeasonsConfig(AppConfig):
    name = "seasons"

    MODERATOR_PERMISSIONS = ["seasons.view_season"]

    def ready(self) -> None:
        import seasons.exporting
        import seasons.receivers
        import seasons.tags  # noqa: F401
        from ratings.tables.versions import tables_changed
        from seasons.staleness import doubt_snapshots

        tables_changed.connect(doubt_snapshots)
