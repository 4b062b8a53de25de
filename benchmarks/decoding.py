"""Beam search against fairseq-generate and CTranslate2, on weights that fairseq trained."""

from collections.abc import Iterator
from functools import partial

from sacrebleu import corpus_bleu

from benchmarks.models import CPU, apart, built
from benchmarks.timing import Row, medians, row
from nsmt_assets.backends.native.codec import Codec

_SEARCHES = {
    "ours": "in_process:search",
    "peer": "fairseq_peer:generate",
    "ctranslate2": "in_process:ctranslate_search",
}


def _test_pairs(codec: Codec) -> tuple[list[list[int]], list[list[int]], list[str]]:
    sets = [built(name).table("pairs") for name in ("general_test", "null_subject_test")]
    sources, targets = (
        [codec.encode_tokens(codec.tokens(line, side), side) for s in sets for line in s[side]]
        for side in ("foreign", "english")
    )
    return sources, targets, [line for pairs in sets for line in pairs["english"]]


def _against_peers(name: str, architecture: str) -> Row:
    checkpoint = built("baseline/checkpoint", architecture).folder
    codec, bleu = Codec(checkpoint / "codec"), {}
    sources, _, references = _test_pairs(codec)

    def rate(side: str) -> float:
        seconds, outputs = apart(_SEARCHES[side], checkpoint, sources, CPU)
        bleu[f"{side}_bleu"] = corpus_bleu([*map(codec.decode, outputs)], [references]).score
        return len(sources) / seconds

    # CTranslate2 has no LSTM.
    sides = list(_SEARCHES)[: 3 if architecture == "transformer" else 2]
    found = medians({side: partial(rate, side) for side in sides})
    if max(bleu.values()) - min(bleu.values()) > 0.2:
        raise SystemExit(f"{name}: the two searches differ in quality: {bleu}")
    other = {side: found[side] for side in sides[2:]}
    return row(name, found, "sentences/s", **other, **bleu)


def measure() -> Iterator[Row]:
    yield _against_peers("decode_lstm", "lstm_attention")
    yield _against_peers("decode_transformer", "transformer")


def check_conversion() -> None:
    for architecture in ("lstm", "lstm_attention", "transformer"):
        checkpoint = built("baseline/checkpoint", architecture).folder
        sources, targets, _ = _test_pairs(Codec(checkpoint / "codec"))
        print(
            architecture,
            apart("fairseq_peer:agreement", checkpoint, sources[:500], targets[:500], CPU),
        )


if __name__ == "__main__":
    check_conversion()
