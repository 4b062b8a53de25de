"""The tagger's and the judge's methods, each exported by torch as a graph for one text."""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import onnx
import onnxscript
import torch
from torch import Tensor, nn
from torch.export import Dim

from nsmt_assets.parsing.graphs import fields_of
from nsmt_assets.parsing.pretrained import WIDTH
from nsmt_assets.subjects.detection import learned as detector
from nsmt_assets.subjects.judge import learned as judge
from nsmt_assets.subjects.judge.batch import Sources, Translations, Words
from training.detector.network import Inputs
from training.detector.weights import load_trainable
from training.judge.layers import BothWays, Embedded
from training.judge.network import Parsed, Readings, Sites
from training.judge.weights import load_networks

_WORDS, _EARLIER, _SITES, _ENGLISH, _REFERENCE, _SUBWORDS = _VARYING = 13, 17, 19, 23, 29, 31
"""The sizes in the examples that are traced. No fixed size is one of these."""
_FACTS_OF_TAGGER, _FACTS_OF_SOURCE, _FACTS_OF_ENGLISH = 15, 11, 9

Groups = dict[str, dict[str, Tensor]]


def _rebuilt(example: Any, tensors: Any) -> Any:
    """A tuple like the example, of the next tensors."""
    if not isinstance(example, tuple):
        return next(tensors)
    parts = [_rebuilt(part, tensors) for part in example]
    return tuple(parts) if type(example) is tuple else type(example)(*parts)


def _named(groups: dict[str, Any]) -> dict[str, Tensor]:
    return {
        f"{name}.{field}": tensor
        for name, group in groups.items()
        for field, tensor in (group if isinstance(group, dict) else fields_of(group)).items()
    }


def _as_one_operator(self: BothWays, states: Tensor, mask: Tensor) -> Tensor:
    """`BothWays` for a text with no padding. torch would export an LSTM of a fixed length."""

    def stacked(name: str) -> Tensor:
        """Both directions' weights, with the gates in ONNX's order."""
        found = (getattr(own, name).chunk(4) for own in (self.forwards, self.backwards))
        return torch.stack([torch.cat([i, o, f, c]) for i, f, c, o in found])

    bias = torch.cat([stacked("bias_ih_l0"), stacked("bias_hh_l0")], 1)
    width = self.forwards.hidden_size
    found = torch.onnx.ops.symbolic(
        "::LSTM",
        (states.transpose(0, 1), stacked("weight_ih_l0"), stacked("weight_hh_l0"), bias),
        {"direction": "bidirectional", "hidden_size": width},
        dtype=states.dtype,
        shape=(states.shape[1], 2, states.shape[0], width),
    )
    return states + found.permute(2, 0, 1, 3).flatten(2)


@patch.object(BothWays, "forward", _as_one_operator)
def _exported(network: nn.Module, method: Callable[..., Any], **given: Any) -> onnx.ModelProto:
    """Its weights become inputs, so that no step of the export folds them into the graph."""

    class Flat(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.weights = network

        def forward(self, tensors: list[Tensor]) -> list[Tensor]:
            groups = _rebuilt(tuple(given.values()), iter(tensors))
            return [own.clone() for own in _named(method(*groups)).values()]

    inputs = _named(given)
    shapes = [
        {axis: Dim.DYNAMIC for axis, size in enumerate(own.shape) if size in _VARYING}
        for own in inputs.values()
    ]
    program = torch.onnx.export(
        Flat().eval(),
        ([own.clone() for own in inputs.values()],),
        input_names=list(inputs),
        output_names=list(_named(method(*given.values()))),
        dynamic_shapes=(shapes,),
        opset_version=20,
        optimize=False,
        verbose=False,
    )
    assert program
    graph = program.model.graph
    for name in network.state_dict():
        if weight := graph.initializers.pop(f"weights.{name}", None):
            weight.const_value = None
            graph.inputs.append(weight)
    onnxscript.optimizer.optimize(program.model)
    return program.model_proto


def _numbers(*shape: int) -> Tensor:
    return torch.ones(shape, dtype=torch.long)


@torch.no_grad()
def tagger_graphs() -> dict[str, onnx.ModelProto]:
    network = load_trainable(detector.WEIGHTS).eval()
    del network.layers
    states = torch.randn(1, _SUBWORDS, WIDTH)
    given = Inputs(
        states,
        _numbers(1, _SUBWORDS),
        _numbers(1, _WORDS, 2),
        _numbers(1, _WORDS, _FACTS_OF_TAGGER),
    )

    def above(given: Inputs, top: tuple[Tensor]) -> Groups:
        scores = network.above(given, top[0])
        found = {name: own.softmax(-1) for name, own in scores._asdict().items()}
        return {"found": found | {"sites": scores.sites.exp(), "who": scores.who.sigmoid()}}

    return {
        "tagger_below": _exported(
            network, lambda given: {"found": {"states": network.below(given)}}, given=given
        ),
        "tagger_above": _exported(network, above, given=given, top=(states,)),
    }


def _words(count: int, facts: int) -> Words[Tensor]:
    vectors, weights = torch.randn(1, count, WIDTH).half(), torch.ones(1, count)
    return Words(vectors, _numbers(1, count, facts), weights, weights > 0, _numbers(1))


def _translation(count: int) -> Translations[Tensor]:
    return Translations(_words(count, _FACTS_OF_ENGLISH), *(_numbers(1, count) for _ in range(3)))


@torch.no_grad()
def judge_graphs() -> dict[str, onnx.ModelProto]:
    network = load_networks(judge.WEIGHTS)[0]
    scene = Sources(
        words=_words(_WORDS, _FACTS_OF_SOURCE),
        earlier=_words(_EARLIER, _FACTS_OF_SOURCE),
        turns=_numbers(1, _EARLIER),
        scenes=0 * _numbers(_SITES),
        verbs=_numbers(_SITES),
        roles=_numbers(_SITES, _WORDS),
        tagged=torch.rand(_SITES, 11),
        admits=torch.rand(_SITES, 7) > 0.5,
    )
    source, sites = network.sites(scene)
    english, reference = (network.parse(_translation(count)) for count in (_ENGLISH, _REFERENCE))
    readings = network.read(sites, source, source, reference, sites.scenes)
    helped = network.with_references(sites, readings, source, reference, sites.scenes)

    def find_sites(batch: Sources[Tensor]) -> dict[str, Any]:
        return dict(zip(("source", "sites"), network.sites(batch), strict=True))

    def read(sites: Sites, source: Embedded, references: Embedded, english: Parsed) -> Groups:
        found = network.read(sites, source, references, english, sites.scenes)
        return {"readings": found._asdict() | {"totals": found.totals}}

    def sharpen(sites: Sites, readings: Readings, source: Embedded, english: Parsed) -> Any:
        return {"helped": network.with_references(sites, readings, source, english, sites.scenes)}

    return {
        "judge_sites": _exported(network, find_sites, batch=scene),
        "judge_parse": _exported(
            network, lambda batch: {"parsed": network.parse(batch)}, batch=_translation(_ENGLISH)
        ),
        "judge_read": _exported(
            network, read, sites=helped, source=source, references=reference.words, english=english
        ),
        "judge_with_references": _exported(
            network, sharpen, sites=sites, readings=readings, source=source, english=reference
        ),
    }
