"""Detecting and scoring, with no study and no training."""

from nsmt_assets.api.detecting import detect
from nsmt_assets.api.scoring import score

__all__ = ["detect", "score"]
