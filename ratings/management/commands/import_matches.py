from argparse import ArgumentParser, ArgumentTypeError

from ratings.importing.headers import ROLES
from ratings.importing.limits import FILE_TYPES
from ratings.importing.options import DATE_ORDERS, DURATION_CLOCKS, MEANINGS
from ratings.management.importing import ImportCommand


class Command(ImportCommand):
    help = f"Import results from {FILE_TYPES}: all of them or none."
    roles = [role for role in ROLES if role not in ("rating", "deviation")]

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "--word",
            dest="words",
            metavar="WORD=MEANING",
            type=_word_and_meaning,
            action="append",
            default=[],
            help=f"a result as the file writes it, and one of: {', '.join(MEANINGS)}",
        )
        add("--only", default="", metavar="NAME", help="one of a file's games or variants, or all")
        add("--date-order", default="", choices=DATE_ORDERS, help="for dates such as 01/02/2024")
        add("--date", default="", help="the date of the rows that have none")
        add("--duration-clock", default="", choices=DURATION_CLOCKS, help="for one such as 12:30")
        add("--split", default="", metavar="TEXT", help="what separates several names in a cell")
        add("--lowest-wins", action="store_true", help="the lowest score is the best")
        add("--starting-ratings", action="store_true", help="start from columns such as White Elo")
        add(
            "--mirrored",
            default="",
            choices=["same", "different"],
            help="whether two rows that differ only in the order of their sides are one match",
        )
        add(
            "--same-day",
            default="",
            choices=["same", "different"],
            help="whether a row is the like match that was entered at another time of its day",
        )
        changed = parser.add_mutually_exclusive_group().add_argument
        changed("--sync", action="store_true", help="void rows since edited or removed")
        changed("--keep-missing", action="store_true", help="keep rows that this file lacks")


def _word_and_meaning(text: str) -> tuple[str, str]:
    word, _, meaning = text.rpartition("=")
    if not word.strip():
        raise ArgumentTypeError(f"write WORD=MEANING, such as G=win, not {text!r}")
    return word.strip(), meaning.strip().lower()
