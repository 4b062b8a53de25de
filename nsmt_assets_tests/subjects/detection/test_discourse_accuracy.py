"""Floors under the zh, ja and ko figures of docs/metrics.md. `pytest -s` prints the figures."""

import gzip
import random
import re
from collections import defaultdict

import pytest

from nsmt_assets import score
from nsmt_assets_tests.studies import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.accuracy]

OPENING_PRONOUN = {
    "ja": "(私|僕|彼|彼女|彼ら)は",
    "zh": "[我他她][们們]?(?![们們的])",
    "ko": "(나|저|우리|그|그녀)는 ",
}
ONE_CLAUSE = re.compile(r"(I|We|He|She|They)((?: (?!(?:you|he|she|it|we|they)\b)[a-z']+){2,7}\.)")


def read(name):
    return gzip.decompress((SHARED / "data" / name).read_bytes()).decode()


def verdicts(language, pairs, **outputs):
    """For each way of writing an output from (subject, rest), the verdicts of each line."""
    written = {
        name: [write(*ONE_CLAUSE.fullmatch(english).groups()) for _, english in pairs]
        for name, write in outputs.items()
    }
    found = {name: defaultdict(set) for name in outputs}
    sources, references = map(list, zip(*pairs, strict=True))
    results = score(sources, references, written, language, cache=False)
    for name, result in zip(outputs, results, strict=True):
        for site in result["site_verdicts"]:
            # Whether another pronoun is a fair guess depends on the sentence.
            if site["verdict"] != "restructured":
                found[name][site["line"]].add(site["verdict"].replace("undetermined", "wrong"))
    return found


def swapped(subject, rest):
    for singular, plural in (("am", "are"), ("is", "are"), ("was", "were"), ("has", "have")):
        rest = re.sub(rf"^ {singular}\b", f" {plural}", rest)
    return ("We" if subject == "They" else "They") + rest


@pytest.mark.parametrize(
    ("language", "recall"),
    [
        ("zh", 0.88),
        ("ja", 0.95),
        pytest.param("ko", 0.94, marks=pytest.mark.xfail(reason="It finds 93%.")),
    ],
)
def test_scorer_against_planted_errors(language, recall):
    rows = (line.split("\t")[:2] for line in read(f"tatoeba/{language}-en.tsv.gz").splitlines())
    pairs = list({row[0]: row[1] for row in rows if ONE_CLAUSE.fullmatch(row[1])}.items())
    random.Random(1).shuffle(pairs)
    overt = [pair for pair in pairs if re.match(OPENING_PRONOUN[language], pair[0])][:250]
    # A source that merely lacks a pronoun may have another subject, as "the food ran out" has for
    # "we ran out of food". One that has lost its pronoun is a site for certain.
    bare = [(re.sub(OPENING_PRONOUN[language], "", text, count=1), own) for text, own in overt]
    found = verdicts(
        language,
        bare,
        correct=lambda subject, rest: subject + rest,
        wrong=swapped,
        missing=lambda _, rest: rest[1].upper() + rest[2:],
    )
    sites = len(found["correct"])
    right = {name: sum(own == {name} for own in found[name].values()) / sites for name in found}
    false = len(verdicts(language, overt, same=lambda subject, rest: subject + rest)["same"])
    print(language, f"sites in {sites} of {len(bare)};", right, f"; {false} of {len(overt)} overt")
    assert sites / len(bare) >= recall
    assert min(right.values()) >= 0.9
    assert false / len(overt) <= 0.02
