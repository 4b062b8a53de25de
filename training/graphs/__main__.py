"""Write data/graphs. data/graphs/README.md says when, and what it needs."""

import onnx

from nsmt_assets.files import write_json
from nsmt_assets.parsing.graphs import GRAPHS
from training.graphs.encoder_layer import encoder_layer
from training.graphs.networks import judge_graphs, tagger_graphs


def _without_weights(model: onnx.ModelProto) -> list[str]:
    """Turn the inputs of the group `weights` into constants that are given on loading."""
    graph = model.graph
    read = {name for node in graph.node for name in node.input}
    inputs = [own for own in graph.input if own.name in read]
    del graph.input[:], graph.value_info[:], graph.metadata_props[:]
    names = []
    for own in inputs:
        if not own.name.startswith("weights."):
            graph.input.append(own)
            continue
        names.append(own.name.removeprefix("weights."))
        weight = graph.initializer.add(name=own.name, data_type=own.type.tensor_type.elem_type)
        weight.dims.extend(size.dim_value for size in own.type.tensor_type.shape.dim)
        weight.data_location = onnx.TensorProto.EXTERNAL
        weight.external_data.add(key="location", value="given on loading")
    # The exporter notes where in this machine's files each step came from.
    for part in (*graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    return names


def main() -> None:
    weights = {}
    for name, model in {
        "encoder_layer": encoder_layer(),
        **tagger_graphs(),
        **judge_graphs(),
    }.items():
        weights[name] = _without_weights(model)
        (GRAPHS / f"{name}.onnx").write_bytes(model.SerializeToString())
    write_json(GRAPHS / "weights.json", weights)


main()
