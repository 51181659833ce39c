from argparse import ArgumentParser

from ratings.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import starting ratings from a table of names and ratings: all of them or none."
    roles = ("player", "rating", "deviation")

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(holds_ratings=True)
