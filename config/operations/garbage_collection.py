import gc


def collect_garbage_rarely() -> None:
    """Call it as a process of ours starts.

    Imports and replays hold millions of small objects that form no cycles. At the default of 700
    the collector spends a third of their time walking them.
    """
    gc.set_threshold(50_000)
