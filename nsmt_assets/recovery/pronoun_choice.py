"""Which pronoun a recovered *pro* stands for: a maximum-entropy classifier over its clause."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from nsmt_assets.files import read_json, write_json
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.recovery import crf
from nsmt_assets.recovery.empties import DROPPED, Empty, gap_of
from nsmt_assets.recovery.methods import Example
from nsmt_assets.recovery.nodes import nodes
from nsmt_assets.subjects.languages.generic import Rules, is_tagged_finite


def _is_finite(word: Word, rules: Rules) -> bool:
    """Its ending decides only where the parser saw no verb: "tornati" could be a command too."""
    if "VerbForm" in word.features:
        return is_tagged_finite(word)
    return rules.is_common_word(word.lower) and bool(rules.readings(word.lower))


def _features(sentence: Sentence, empty: Empty, rules: Rules) -> crf.Features:
    words, gap = sentence.words, gap_of(sentence, empty.offset)
    node = nodes(sentence)[gap]
    helpers = node.dependents("aux", "cop", "mark", "expl", "discourse") if node else []
    group = [*filter(None, [node]), *(word for helper in helpers for word in helper.subtree())]
    asks = bool(words) and sentence.asks(words[min(gap, len(words) - 1)], rules.question_marks)
    verbs = [word for word in words if _is_finite(word, rules)]
    clauses = rules.outline(sentence, verbs) if rules.verbs_agree else []
    clause = min(clauses, key=lambda c: abs(c.verb.index - gap - 0.6), default=None)
    found = [
        "bias",
        f"asks={asks}",
        *(f"in sentence={word.lower}" for word in words),
        *(f"near{at}={word.lower}" for at, word in enumerate(words[max(gap - 1, 0) : gap + 3])),
        *(
            f"verb={asks} {part}"
            for w in group
            for part in (w.lower, w.lower[-2:], crf.full_tag(w))
        ),
        f"ending={' '.join(word.lower for word in words[-3:])}",
        f"agrees={clause and sorted(clause.agreements)}",
        f"cue={clause and rules.agreeing_word(clause)}",
    ]
    return [[f"{empty.role} {feature}" for feature in found]]


def train(examples: Sequence[Example], rules: Rules, folder: Path) -> None:
    """Writes nothing if no example names its pronoun."""
    known = [(s, empty) for s, empties in examples for empty in empties if empty.pronoun]
    if not known:
        return
    crf.fit(
        ((_features(s, e, rules), [str(e.pronoun)]) for s, e in known), folder / "pronouns.crfsuite"
    )
    forms = defaultdict[str, Counter[str | None]](Counter)
    for _, empty in known:
        forms[f"{empty.role} {empty.pronoun}"][empty.form] += 1
    write_json(folder / "forms.json", {k: seen.most_common(1)[0][0] for k, seen in forms.items()})


def _lacks_one(empty: Empty) -> bool:
    return empty.category == DROPPED and not empty.pronoun


def named(examples: Sequence[Example], rules: Rules, folder: Path) -> list[list[Empty]]:
    """The same empties, each *pro* with its pronoun and that pronoun's commonest form."""
    if not (folder / "forms.json").exists():
        return [empties for _, empties in examples]
    forms = read_json(folder / "forms.json")
    asked = (_features(s, e, rules) for s, empties in examples for e in empties if _lacks_one(e))
    labels = (tags[0] for tags in crf.predict(asked, folder / "pronouns.crfsuite"))

    def name(empty: Empty) -> Empty:
        if not _lacks_one(empty):
            return empty
        label = next(labels)
        return empty._replace(pronoun=label, form=forms.get(f"{empty.role} {label}"))

    return [list(map(name, empties)) for _, empties in examples]
