"""How long work says what it is doing."""

from collections.abc import Callable

Report = Callable[[str], None]
"""Takes a line of progress, such as "translated 500 of 2,000 sentences".

It is a callback and no logger, since a call is also where a run is stopped: it raises `Cancelled`
once the user has terminated the run in the UI.
"""
