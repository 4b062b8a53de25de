"""What fairseq 0.12.2 needs in order to run on today's Python and torch."""

import dataclasses
import sys
import typing
from importlib.machinery import FileFinder
from typing import Any
from unittest.mock import patch


def import_fairseq() -> None:
    """Call it before anything else imports fairseq."""
    make_dataclass = dataclasses._process_class  # type: ignore[attr-defined]

    def hashable(*arguments: Any) -> Any:
        # Python 3.11 refuses unhashable defaults, and fairseq's and hydra's are dataclasses.
        made = make_dataclass(*arguments)
        if made.__hash__ is None and made.__module__.startswith(("fairseq", "hydra")):
            made.__hash__ = object.__hash__
        return made

    def find_module(finder: FileFinder, name: str) -> Any:
        # Python 3.12 dropped this method, by which hydra loads its plug-ins.
        spec = finder.find_spec(name)
        return spec and spec.loader

    # Python 3.13 dropped this module, from which antlr and hydra's grammar take TextIO.
    sys.modules.setdefault("typing.io", typing)
    with (
        patch.object(dataclasses, "_process_class", hashable),
        patch.object(FileFinder, "find_module", find_module, create=True),
    ):
        from fairseq.modules.transformer_layer import TransformerEncoderLayerBase
        from hydra.core.plugins import Plugins

        Plugins.instance()
    # The encoder's fast path calls a private function of torch that has since changed.
    TransformerEncoderLayerBase.can_use_fastpath = property(lambda _: False, lambda *_: None)
