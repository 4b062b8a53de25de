"""The base of the enumerations whose members are stored and shown as their plain words."""

from enum import StrEnum


class ClosedSet(StrEnum):
    def __repr__(self) -> str:
        """As its word, since messages and the models' hashed features are made with `repr` too."""
        return repr(self.value)
