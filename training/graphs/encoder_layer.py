"""One layer of the encoder, from ONNX Runtime's own operators, multiplying in 8-bit integers.

ONNX Runtime's quantiser is not used, since it scales a whole batch by one number, and so a line's
result would depend on the lines beside it. Here each subword is scaled by itself.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.engines import in_integers
from nsmt_assets.parsing.pretrained import EPSILON, HEADS, WIDTH

_FUSED = ("MatMulIntegerToFloat", "MultiHeadAttention")


def encoder_layer() -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def step(kind: str, *inputs: str, results: int = 1, **attributes: object) -> str:
        """Gives the name of its first result. The others' names add 1, 2 and so on."""
        name = f"{kind}_{len(nodes)}_"
        domain = "com.microsoft" if kind in _FUSED else ""
        outputs = [name, *(f"{name}{at}" for at in range(1, results))]
        nodes.append(helper.make_node(kind, inputs, outputs, None, None, domain, **attributes))
        return name

    def constant(value: object, kind: type) -> str:
        constants.append(numpy_helper.from_array(np.array(value, kind), f"c{len(constants)}"))
        return constants[-1].name

    def product(rows: str, name: str) -> str:
        """[subwords, inputs] by a matrix, without its bias. In a byte, 128 stands for zero."""
        last, zero = constant([1], np.int64), constant(128, np.uint8)
        lowest = step("Neg", step("ReduceMin", rows, last))
        most = step("Max", step("ReduceMax", rows, last), lowest, constant(1e-20, np.float32))
        steps = step("Div", most, constant(127, np.float32))
        flat = step("Squeeze", steps, last)
        zeros = step("Expand", zero, step("Shape", flat))
        whole = step("QuantizeLinear", rows, flat, zeros, axis=0)
        matrix, one = f"weights.{name}", constant(1, np.float32)
        sums = step("MatMulIntegerToFloat", whole, f"{matrix}.weight", one, f"{matrix}.steps", zero)
        return step("Mul", sums, steps)

    def added(rows: str, change: str, matrix: str, norm: str) -> str:
        summed = step("Add", step("Add", product(change, matrix), f"weights.{matrix}.bias"), rows)
        own = f"weights.{norm}.weight", f"weights.{norm}.bias"
        return step("LayerNormalization", summed, *own, epsilon=EPSILON)

    shape, as_rows = step("Shape", "given.states"), constant([-1, WIDTH], np.int64)
    rows = step("Reshape", "given.states", as_rows)
    split = step("Split", product(rows, "qkv"), results=3, axis=1, num_outputs=3)
    query, key, value = (step("Reshape", split + at, shape) for at in ("", "1", "2"))
    mixed = step("MultiHeadAttention", query, key, value, "weights.qkv.bias", num_heads=HEADS)
    rows = added(rows, step("Reshape", mixed, as_rows), "attended", "attention_norm")
    inner = step("Gelu", step("Add", product(rows, "up"), "weights.up.bias"))
    step("Reshape", added(rows, inner, "down", "output_norm"), shape)
    nodes[-1].output[0] = "found.states"

    given, found = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["texts", "subwords", WIDTH])
        for name in ("given.states", "found.states")
    )
    weights = [
        helper.make_tensor_value_info(
            f"weights.{name}", helper.np_dtype_to_tensor_dtype(own.dtype), own.shape
        )
        for name, own in in_integers(ENCODER.pretrained().layer(0)).items()
    ]
    graph = helper.make_graph(nodes, "encoder_layer", [given, *weights], [found], constants)
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=10)
