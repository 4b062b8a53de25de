"""Recovery by tree patterns (after Johnson 2002)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from nsmt_assets.files import read_json, write_json
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.methods import NOTHING, Tagger
from nsmt_assets.recovery.nodes import children, nodes, siblings

_FEWEST_MATCHES = 2


class Patterns(Tagger):
    """Level 0 is the gap's own node; 1 adds its parent and siblings; 2 adds words."""

    def _patterns(self, sentence: Sentence) -> list[str]:
        found = []
        for gap, node in enumerate(nodes(sentence)):
            # Punctuation is no child in a pattern, so the gaps on its two sides must differ.
            ends = gap == len(sentence.words) or sentence.words[gap].is_punctuation
            parts = [*children(node, gap), "." if ends else ""] if node else []
            if node and self.level >= 1:
                parts += ["in", *siblings(node)]
            if node and self.level >= 2:
                governor = node.head or node
                parts += ["under", governor.lemma or governor.lower]
            found.append(" ".join(parts))
        return found

    def learn(self, sentences: Sequence[Sentence], tags: Sequence[list[str]]) -> None:
        """A pattern stays if it is not rare, and is right more often than not."""
        counts = defaultdict[str, Counter[str]](Counter)
        for sentence, own in zip(sentences, tags, strict=True):
            for pattern, tag in zip(self._patterns(sentence), own, strict=True):
                counts[pattern][tag] += 1
        kept = {
            pattern: (tag, count)
            for pattern, seen in counts.items()
            for tag, count in seen.most_common(1)
            if tag != NOTHING and count >= _FEWEST_MATCHES and 2 * count > seen.total()
        }
        write_json(
            self.folder / "patterns.json", dict(sorted(kept.items(), key=lambda p: -p[1][1]))
        )

    def tag(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        kept = read_json(self.folder / "patterns.json")
        return [[kept.get(p, [NOTHING])[0] for p in self._patterns(s)] for s in sentences]
