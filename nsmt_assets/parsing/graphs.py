"""Running one of the scorer's networks on ONNX Runtime.

The graphs in data/graphs hold no weights, and are given theirs as they load. `python -m
training.graphs` writes them. A graph's inputs and outputs are named "group.field".
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from nsmt_assets.locations import BUNDLED

GRAPHS = BUNDLED / "graphs"

_SLOW_FUSIONS = ["BiasGeluFusion", "SkipLayerNormFusion"]
"""Their kernels take up to five times as long as the steps that they replace."""

Arrays = Mapping[str, np.ndarray]


class Graph:
    """It runs on the thread that calls it, and several threads may call it at once."""

    def __init__(self, name: str, weights: Arrays) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        # Each would keep the memory of the longest sentence, for each thread and graph.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        wanted = json.loads((GRAPHS / "weights.json").read_text(encoding="utf-8"))[name]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[own]) for own in wanted]
        options.add_external_initializers([f"weights.{own}" for own in wanted], values)
        self._session = onnxruntime.InferenceSession(
            GRAPHS / f"{name}.onnx",
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=_SLOW_FUSIONS,
        )
        self._inputs = [(own.name, *own.name.split(".", 1)) for own in self._session.get_inputs()]
        self._outputs = [own.name.split(".", 1) for own in self._session.get_outputs()]

    def __call__(self, **groups: Arrays) -> dict[str, Arrays]:
        """Give its outputs by group and field. Fields that it does not read are left out."""
        given = {name: groups[group][field] for name, group, field in self._inputs}
        found: dict[str, Any] = {}
        for (group, field), own in zip(self._outputs, self._session.run(None, given), strict=True):
            found.setdefault(group, {})[field] = own
        return found


def fields_of(group: Any) -> dict[str, Any]:
    """The arrays in nested named tuples, by their dotted paths."""
    found: dict[str, Any] = {}
    for name, value in zip(getattr(group, "_fields", range(len(group))), group, strict=True):
        if isinstance(value, tuple):
            found |= {f"{name}.{inner}": own for inner, own in fields_of(value).items()}
        else:
            found[str(name)] = value
    return found
