"""The garbage collector's pace, in processes that are ratercheck's own."""

import atexit
import gc


def collect_seldom() -> None:
    """Importing and drawing make many objects, and searching them all takes a tenth of the time."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # or Python would search them once more before it exits
