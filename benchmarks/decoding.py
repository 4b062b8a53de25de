"""Beam search against fairseq-generate and CTranslate2, on weights that fairseq trained."""

from collections.abc import Iterator
from functools import partial

from sacrebleu import corpus_bleu

from benchmarks.models import CPU, apart, built
from benchmarks.timing import Measurement, medians, row
from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.trainable import Request

_MOST_BLEU_APART, _CANDIDATES_REREAD = 0.2, 10


def _test_pairs(codec: Codec) -> tuple[list[list[int]], list[list[int]], list[str]]:
    sets = [built(name).table("pairs") for name in ("general_test", "null_subject_test")]
    sources, targets = (
        [codec.encode_tokens(codec.tokens(line, side), side) for s in sets for line in s[side]]
        for side in ("foreign", "english")
    )
    return sources, targets, [line for pairs in sets for line in pairs["english"]]


def _against_peers(name: str, architecture: str) -> Iterator[Measurement]:
    """Ours is what decodes by default with a new checkpoint of the torch engine."""
    checkpoint = built("baseline/checkpoint", architecture).folder
    codec, bleu = Codec(checkpoint / "codec"), {}
    sources, _, references = _test_pairs(codec)
    searches = {
        "ours": ("in_process:search", NativeBackend(Request("es", architecture)).decoder),
        "peer": ("fairseq_peer:generate",),
    }
    # CTranslate2 has no LSTM.
    if architecture == "transformer":
        searches["ctranslate2"] = ("in_process:ctranslate_search",)
        searches["torch"] = ("in_process:search", "torch")

    def rate(side: str) -> float:
        seconds, outputs = apart(*searches[side], checkpoint, sources, CPU)
        bleu[side] = corpus_bleu([*map(codec.decode, outputs)], [references]).score
        return len(sources) / seconds

    found = medians({side: partial(rate, side) for side in searches})
    if abs(bleu["ours"] - bleu["peer"]) > _MOST_BLEU_APART:
        raise SystemExit(f"{name}: the two searches differ in quality: {bleu}")
    other = {"torch": found["torch"]} if "torch" in found else {}
    yield row(name, found, "sentences/s", **other, ours_bleu=bleu["ours"], peer_bleu=bleu["peer"])
    if "ctranslate2" in found:
        rates = {"ours": found["ours"], "peer": found["ctranslate2"]}
        yield row("decode_against_ctranslate2", rates, "sentences/s", peer_bleu=bleu["ctranslate2"])


def _reread() -> Measurement:
    checkpoint = built("baseline/checkpoint", "transformer").folder
    texts = built("general_test").table("pairs")["foreign"].to_list()
    found = apart("in_process:rereading", checkpoint, texts, _CANDIDATES_REREAD, CPU)
    return row("reread", found, "s")


def measure() -> Iterator[Measurement]:
    yield from _against_peers("decode_lstm", "lstm_attention")
    yield from _against_peers("decode_transformer", "transformer")
    yield _reread()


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
