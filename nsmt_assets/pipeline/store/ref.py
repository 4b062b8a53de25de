"""The name of a partition."""

from typing import NamedTuple


class Ref(NamedTuple):
    """One partition of one asset."""

    asset: str
    language: str | None = None
    architecture: str | None = None

    @property
    def partition(self) -> dict[str, str] | None:
        named = {"language": self.language, "architecture": self.architecture}
        return {dimension: value for dimension, value in named.items() if value} or None

    def __str__(self) -> str:
        return (
            f"{self.asset} [{', '.join(self.partition.values())}]" if self.partition else self.asset
        )
