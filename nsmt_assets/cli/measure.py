"""The commands that need no study."""

from nsmt_assets.cli.detect import detect
from nsmt_assets.cli.score import score

__all__ = ["detect", "score"]
