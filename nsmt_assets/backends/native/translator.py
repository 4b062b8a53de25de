"""Translating raw text with a checkpoint."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nsmt_assets.backends.attention import AttentionMap
from nsmt_assets.backends.backend import Form, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.readings import Reading, numbers_of, readings_of
from nsmt_assets.backends.trainable import CHECKPOINT_FORMAT
from nsmt_assets.files import read_stamped

if TYPE_CHECKING:
    from nsmt_assets.backends.native.decoding.search import Hypothesis

_RERANKING_WEIGHTS = (0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3)


class NativeTranslator(Translator):
    def __init__(self, checkpoint: Path, device: Device, engine: str | None = None) -> None:
        """Any checkpoint can be read by the torch engine, whichever trained it."""
        self.checkpoint, self.device = checkpoint, device
        self.codec = codec = Codec(checkpoint / "codec")
        stamped = read_stamped(checkpoint / "checkpoint.json", CHECKPOINT_FORMAT)
        self.engine = engine or stamped.get("decoder", stamped["engine"])
        self.form = Form(
            codec.source == "english",
            codec.context,
            codec.labels,
            codec.labels_go,
            codec.whole_words,
        )

    def _numbers(self, readings: Sequence[Reading]) -> list[list[int]]:
        return [numbers_of(self.codec, reading) for reading in readings]

    def _joined(self, count: int, readings: list[Reading], found: list[list[int]]) -> list[str]:
        parts: list[list[str]] = [[] for _ in range(count)]
        for reading, symbols in zip(readings, found, strict=True):
            parts[reading.row].append(self.codec.decode(symbols))
        return [" ".join(pieces) for pieces in parts]

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """An overlong source is translated in parts."""
        if search.rerank_weight:
            return self._reranked(sources, search, [search.rerank_weight])[0]
        readings, engine = readings_of(self.codec, sources), load_engine(self.engine)
        numbers = self._numbers(readings)
        found = engine.search(
            self.checkpoint, numbers, search.beam, search.length_penalty, self.device
        )
        return self._joined(len(sources), readings, found)

    def _n_best(self, numbers: list[list[int]], search: Search) -> "list[list[Hypothesis]]":
        # The first must be what `translate` gives, or a reranker would be credited with the
        # difference between two searches. int8 rounds otherwise than torch.
        engine: Any = load_engine("int8" if self.engine == "int8" else "torch")
        searcher = engine.searcher(self.checkpoint, self.device)
        return searcher(numbers, search.beam, search.length_penalty, False)

    def candidates(self, sources: Sequence[Source], search: Search) -> list[dict[str, float]]:
        """Of a source that is translated in parts, only the last part varies."""
        readings = readings_of(self.codec, sources)
        found = self._n_best(self._numbers(readings), search)
        options = [{"": 0.0} for _ in sources]
        for reading, own in zip(readings, found, strict=True):
            before = max(options[reading.row], key=options[reading.row].__getitem__)
            # Worst first, so that a text that has two spellings keeps its better score.
            options[reading.row] = {
                f"{before} {self.codec.decode(h.symbols)}".strip(): h.score for h in reversed(own)
            } or {before: 0.0}
        return options

    def _reranked(
        self, sources: Sequence[Source], search: Search, weights: Sequence[float]
    ) -> list[list[str]]:
        """The translations under each weight of the decoder's reconstructor."""
        from nsmt_assets.backends.native import torch_engine
        from nsmt_assets.backends.native.decoding import reranking
        from nsmt_assets.backends.native.models.weights import load_model

        torch_engine.configure(self.device)
        model, readings = (
            load_model(self.checkpoint, self.device.name),
            readings_of(self.codec, sources),
        )
        numbers = self._numbers(readings)
        labelled = [self.codec.encode_tokens(r.labelled, self.codec.source) for r in readings]
        options = reranking.candidates(model, numbers, labelled, self._n_best(numbers, search))
        return [
            self._joined(len(sources), readings, reranking.reranked(options, w)) for w in weights
        ]

    def tuned_weight(
        self, sources: Sequence[Source], references: Sequence[str], search: Search
    ) -> float:
        """The least reranking weight that gives the highest BLEU."""
        from sacrebleu.metrics import BLEU

        bleu = BLEU(self.codec.lowercased["english"], force=True, references=[references])
        outputs = self._reranked(sources, search, _RERANKING_WEIGHTS)
        scores = [bleu.corpus_score(lines, None).score for lines in outputs]
        return _RERANKING_WEIGHTS[scores.index(max(scores))]

    def log_probabilities(
        self, sources: Sequence[Source], targets: Sequence[tuple[int, str]]
    ) -> list[float]:
        codec, readings = self.codec, readings_of(self.codec, sources, in_parts=False)
        return load_engine(self.engine).score(
            self.checkpoint,
            self._numbers([readings[row] for row, _ in targets]),
            [
                codec.encode_tokens(codec.tokens(text, codec.target), codec.target)
                for _, text in targets
            ],
            self.device,
        )

    def attention(
        self, sources: Sequence[Source], outputs: Mapping[int, str]
    ) -> Iterator[tuple[int, AttentionMap]]:
        from nsmt_assets.backends.native.attention import attention_maps
        from nsmt_assets.backends.native.models.weights import load_config

        if ARCHITECTURES[load_config(self.checkpoint).architecture].attends:
            yield from attention_maps(self.checkpoint, self.codec, self.device, sources, outputs)

    def export(self, folder: Path, search: Search) -> None:
        from nsmt_assets.backends.native.exporting import export
        from nsmt_assets.backends.native.models.weights import load_config

        if load_config(self.checkpoint).architecture != "transformer":
            super().export(folder, search)
        export(self.checkpoint, self.codec, folder, search)
