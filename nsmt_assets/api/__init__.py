"""Detecting, scoring and the remedies that need no study and no training."""

from nsmt_assets.api.annotating import annotate
from nsmt_assets.api.choosing import choose
from nsmt_assets.api.detecting import detect
from nsmt_assets.api.scoring import score

__all__ = ["annotate", "choose", "detect", "score"]
