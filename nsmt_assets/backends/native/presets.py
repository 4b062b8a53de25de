"""The settings behind a study's `size`."""

from functools import cache
from typing import Any

import yaml

from nsmt_assets.locations import BUNDLED


@cache
def preset(size: str) -> dict[str, Any]:
    return yaml.safe_load((BUNDLED / "sizes.yaml").read_text(encoding="utf-8"))[size]
