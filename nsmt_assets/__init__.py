"""Measure how machine translation restores dropped subjects.

The names in `__all__` are the whole Python API. The modules below this one are internal.
"""

from typing import TYPE_CHECKING, Any

from nsmt_assets.errors import NsmtError

if TYPE_CHECKING:
    from nsmt_assets.api import annotate, choose, detect, score
    from nsmt_assets.pipeline.translating import translate

__all__ = ["NsmtError", "annotate", "choose", "detect", "score", "translate"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the trainer can be imported with torch and numpy alone.
    if name == "translate":
        from nsmt_assets.pipeline import translating

        return translating.translate
    if name in __all__:
        from nsmt_assets import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
