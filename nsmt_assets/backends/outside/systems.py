"""Until cli/fetch.py asks the backends."""

from pathlib import Path

from nsmt_assets.backends.hub import Model


def load_huggingface(name: str) -> None:
    Model(name, Path()).load()
