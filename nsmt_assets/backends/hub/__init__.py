"""Hugging Face models: where their files lie, fetching them once, and loading them offline."""

from nsmt_assets.backends.hub.model import Model

__all__ = ["Model"]
