"""What fairseq 0.12.2 needs in order to run on today's Python and torch."""

import dataclasses
from typing import Any


def import_fairseq() -> None:
    """Call it before anything else imports fairseq."""
    make_dataclass = dataclasses._process_class  # type: ignore[attr-defined]

    def hashable(*arguments: Any) -> Any:
        # Python 3.11 refuses unhashable defaults, and fairseq's and hydra's are dataclasses.
        made = make_dataclass(*arguments)
        if made.__hash__ is None and made.__module__.startswith(("fairseq", "hydra")):
            made.__hash__ = object.__hash__
        return made

    dataclasses._process_class = hashable  # type: ignore[attr-defined]
    try:
        from fairseq.modules.transformer_layer import TransformerEncoderLayerBase
    finally:
        dataclasses._process_class = make_dataclass  # type: ignore[attr-defined]
    # The encoder's fast path calls a private function of torch that has since changed.
    TransformerEncoderLayerBase.can_use_fastpath = property(lambda _: False, lambda *_: None)
