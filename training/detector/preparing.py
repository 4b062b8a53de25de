"""Parsing the examples and reading them with the frozen layers, once, into a cache folder."""

import logging
import random
import re
from functools import partial
from pathlib import Path

from training.caching import made_in, make_once
from training.detector.augmenting import varied
from training.detector.instances import Instance, instances
from training.detector.mixture import MIXTURE, examples, parsing_once
from training.detector.sources.sites import read_sites
from training.labels.store import STORED

_log = logging.getLogger(__name__)


def _instances(data: Path, language: str, source: str) -> list[Instance]:
    """`source` is a pattern of the mixture, or a corpus that this project labelled."""
    parse, draw = parsing_once(language), random.Random(source)
    count = MIXTURE[language].get(source)
    if count:
        plain = examples(sorted(data.glob(source)), language, count, parse, draw)
    else:
        plain = list(read_sites(source, data))
    drawn = [varied(example, draw.choice(plain), language, draw) for example in plain]
    found = instances(drawn, parse([own.text for own in drawn]), language, marks_sites=not count)
    _log.info("%s: %d lines, %d subwords", source, len(found), sum(len(i.frozen) for i in found))
    return found


def prepare(data: Path, folder: Path) -> None:
    """Empty the folder first if the data or the labels have changed."""
    sources = [(language, pattern) for language, own in MIXTURE.items() for pattern in own]
    sources += sorted({(path.name[:2], path.name.split(".")[0]) for path in STORED.glob("*.jsonl")})
    for language, source in sources:
        name = re.sub(r"\W", "_", source)
        make_once(folder / f"{name}.pickle", partial(_instances, data, language, source))


def prepared(folder: Path) -> list[tuple[str, Instance]]:
    """Each instance, with the name of its source."""
    return [(source, one) for source, own in made_in(folder).items() for one in own]
