from ratings.management.correcting import VoidCommand


class Command(VoidCommand):
    help = "Void a match, or all of a player's, and recompute every rating without them."
    voided = True
