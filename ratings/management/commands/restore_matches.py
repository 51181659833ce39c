from ratings.management.correcting import VoidCommand


class Command(VoidCommand):
    help = "Make a voided match, or all of a player's, count again."
    voided = False
