"""Recovery by a conditional random field over the gaps between words (Lafferty et al. 2001)."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.recovery.methods import Tagger
from nsmt_assets.recovery.nodes import children, nodes, siblings

Features = list[list[str]]


def fit(examples: Iterable[tuple[Features, list[str]]], path: Path) -> None:
    settings = {"c1": 0.1, "c2": 0.3, "max_iterations": 80}
    trainer = pycrfsuite.Trainer(params=settings, verbose=False)
    for features, tags in examples:
        trainer.append(features, tags)
    trainer.train(str(path))


def predict(sequences: Iterable[Features], path: Path) -> list[list[str]]:
    tagger = pycrfsuite.Tagger()
    with tagger.open(str(path)):
        return [tagger.tag(features) for features in sequences]


def full_tag(word: Word) -> str:
    kept = ("VerbForm", "Person", "Mood", "Case", "Inflection")
    return "/".join([word.pos, word.tag, *(word.features.get(name, "") for name in kept)])


def _window(name: str, values: list[str], gap: int) -> list[str]:
    a, b, c, d, e = ["<s>", "<s>", *values, "</s>", "</s>", "</s>"][gap : gap + 5]
    parts = [a, b, c, d, e, f"{a} {b}", f"{b} {c}", f"{c} {d}", f"{b} {c} {d}"]
    return [f"{name}{index}={part}" for index, part in enumerate(parts)]


def _of_node(node: Word, gap: int) -> list[str]:
    parts = children(node, gap)
    at = parts.index("_")
    has_subject = any(part.startswith(("nsubj", "csubj")) for part in parts)
    place = f"{(['^', *parts])[at]} _ {([*parts, '$'])[at + 1]}"
    state = f"{at == 0} {has_subject} {gap <= node.index}"
    helpers = node.dependents("aux", "cop", "mark", "expl", "case")
    return [
        f"children={' '.join(parts)}",
        f"place={place}",
        f"place,subject={place} {has_subject}",
        f"node={state} {node.role} {node.pos}",
        f"node tag={state} {full_tag(node)}",
        f"node word={state} {node.lemma or node.lower}",
        f"siblings={state} {' '.join(siblings(node))}",
        f"governor={state} {node.head and (node.head.lemma or node.head.lower)}",
        *(f"child={state} {child.role}" for child in node.children),
        *(f"helper={state} {word.lower}" for helper in helpers for word in helper.subtree()),
    ]


class Crf(Tagger):
    """Level 0 reads the words around a gap; 1 adds their tags; 2 adds the parent node."""

    def _features(self, sentence: Sentence) -> Features:
        words = sentence.words
        columns = {"word": [word.lower for word in words]}
        if self.level >= 1:
            columns |= {"pos": [word.pos for word in words], "tag": list(map(full_tag, words))}
        return [
            [
                "bias",
                *(
                    feature
                    for name, values in columns.items()
                    for feature in _window(name, values, gap)
                ),
                *(_of_node(node, gap) if node and self.level >= 2 else ()),
            ]
            for gap, node in enumerate(nodes(sentence))
        ]

    def _each(self, sentences: Sequence[Sentence]) -> Iterable[Features]:
        return map(self._features, sentences)

    def learn(self, sentences: Sequence[Sentence], tags: Sequence[list[str]]) -> None:
        fit(zip(self._each(sentences), tags, strict=True), self.folder / "model.crfsuite")

    def tag(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        return predict(self._each(sentences), self.folder / "model.crfsuite")
