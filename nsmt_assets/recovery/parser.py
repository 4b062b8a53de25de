"""Recovery by a parser whose labels carry the empty categories.

Chung and Gildea mark the nonterminals of a phrase grammar. Our trees are dependencies, so the mark
goes on the arc of the word after the gap, and spaCy's transition parser learns the marked trees.
"""

import random
from collections.abc import Sequence
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.crf import full_tag
from nsmt_assets.recovery.methods import NOTHING, Tagger

_EPOCHS, _FEWEST_UPDATES, _SENTENCES_IN_A_BATCH, _WIDTH = 3, 250, 32, 64
_SETTINGS = {
    "min_action_freq": 2,
    "model": {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "parser",
        "extra_state_tokens": False,
        "hidden_width": _WIDTH,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": {
            "@architectures": "spacy.Tok2Vec.v2",
            "embed": {
                "@architectures": "spacy.MultiHashEmbed.v2",
                "width": _WIDTH,
                "attrs": ["LOWER", "TAG", "LEMMA"],
                "rows": [4000, 500, 200],
                "include_static_vectors": False,
            },
            "encode": {
                "@architectures": "spacy.MaxoutWindowEncoder.v2",
                "width": _WIDTH,
                "window_size": 1,
                "maxout_pieces": 2,
                "depth": 3,
            },
        },
    },
}


def _doc(vocab: Any, sentence: Sentence, **tree: Any) -> Doc:
    """A word for the last gap follows, and then the root, whose own label spaCy keeps to itself.

    The first parser's relation goes in as a feature, in the place of the lemma.
    """
    words, ends = sentence.words, ["</s>", "<root>"]
    return Doc(
        vocab,
        [word.text for word in words] + ends,
        tags=[*map(full_tag, words), *ends],
        lemmas=[word.role for word in words] + ends,
        **(tree or {"sent_starts": [True] + [False] * (len(words) + 1)}),
    )


class LabelledParser(Tagger):
    def learn(self, sentences: Sequence[Sentence], tags: Sequence[list[str]]) -> None:
        fix_random_seed(1)
        pipeline, examples = spacy.blank("xx"), []
        pipeline.add_pipe("parser", config=_SETTINGS)
        for sentence, own in zip(sentences, tags, strict=True):
            root = len(sentence.words) + 1
            heads = [word.head.index if word.head else root for word in sentence.words]
            roles = [word.role if word.head else "top" for word in sentence.words]
            labels = [f"{role}={tag}" for role, tag in zip([*roles, "end"], own, strict=True)]
            gold = _doc(
                pipeline.vocab, sentence, heads=[*heads, root, root], deps=[*labels, "ROOT"]
            )
            examples.append(Example(_doc(pipeline.vocab, sentence), gold))
        optimizer, draw = pipeline.initialize(lambda: examples), random.Random(1)
        optimizer.learn_rate = 0.003
        for _ in range(
            max(_EPOCHS, _FEWEST_UPDATES * _SENTENCES_IN_A_BATCH // max(len(examples), 500))
        ):
            for batch in minibatch(draw.sample(examples, len(examples)), _SENTENCES_IN_A_BATCH):
                pipeline.update(batch, sgd=optimizer, drop=0.1)
        with pipeline.use_params(optimizer.averages):
            pipeline.to_disk(self.folder / "pipeline")

    def tag(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        pipeline = spacy.load(self.folder / "pipeline")
        parsed = pipeline.pipe(_doc(pipeline.vocab, sentence) for sentence in sentences)
        return [[token.dep_.partition("=")[2] or NOTHING for token in doc[:-1]] for doc in parsed]
