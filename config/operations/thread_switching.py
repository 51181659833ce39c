import sys


def take_short_turns() -> None:
    """Call it in a process with threads.

    After each query a thread waits out the turn of any that is computing, which is 5 ms by default.
    """
    sys.setswitchinterval(0.001)
