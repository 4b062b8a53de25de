"""Where studies, downloads and bundled data lie."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def home() -> Path:
    return Path(os.environ.get("NSMT_HOME") or "nsmt-home").expanduser().resolve()


def cache() -> Path:
    return Path(os.environ.get("NSMT_CACHE") or user_cache_path("nsmt-assets")).expanduser()
