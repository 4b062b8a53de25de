"""Translate with the model in this folder, one sentence a line.

    pip install -r requirements.txt
    python translate.py < source.txt > translation.txt

From Python, `translate(["..."])` gives a list. The model is an ordinary CTranslate2 model, in whose
vocabulary a symbol that ends a word ends in a space.
"""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import ctranslate2
from sacremoses import MosesDetokenizer, MosesTokenizer

FOLDER = Path(__file__).resolve().parent
SETTINGS = json.loads((FOLDER / "text.json").read_text(encoding="utf-8"))
_SYMBOLS = next(
    path for name in ("source", "shared") if (path := FOLDER / f"{name}_vocabulary.json").exists()
)
_KNOWN = frozenset(json.loads(_SYMBOLS.read_text(encoding="utf-8"))[3:])
_UNSPACED = r"[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
_MOST_WORDS = 250

Cutter = Callable[[str], list[str]]


def _closed_up(text: str) -> str:
    """Without the spaces beside Chinese or Japanese letters."""
    return re.sub(rf"(?<={_UNSPACED}) +| +(?={_UNSPACED})", "", " ".join(text.split()))


def _moses() -> Cutter:
    tokeniser = MosesTokenizer(SETTINGS["source"])
    # A Finnish case ending, as in EU:ssa, belongs to its word.
    ending = r"\w+:[a-zäö]+"

    def cut(text: str) -> list[str]:
        text = re.sub(r"(?<=\w)[’ʼ]|[’ʼ](?=\w)", "'", text)
        has_ending = SETTINGS["source"] == "fi" and re.search(ending, text)
        protected = [f"(?-i:{ending})"] if has_ending else None
        return tokeniser.tokenize(text, escape=False, protected_patterns=protected)

    return cut


def _japanese() -> Cutter:
    from sudachipy import Dictionary, SplitMode

    sudachi = Dictionary().tokenizer(SplitMode.A)
    return lambda text: " ".join(m.surface() for m in sudachi.tokenize(_closed_up(text))).split()


def _chinese() -> Cutter:
    import spacy
    from opencc import OpenCC

    tokeniser = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "pkuseg"}}}).tokenizer
    tokeniser.from_disk(FOLDER / "words")
    simplify = OpenCC("t2s").convert

    def cut(text: str) -> list[str]:
        """The words are found in Simplified characters, and given in the text's own."""
        text = _closed_up(text)
        simple = simplify(text)
        words = " ".join(tokeniser.pkuseg_seg.cut(simple if len(simple) == len(text) else text))
        own = iter(text.replace(" ", ""))
        return ["".join(islice(own, len(word))) for word in words.split()]

    return cut


@cache
def _words() -> Cutter:
    return {"moses": _moses, "ja": _japanese, "zh": _chinese}[SETTINGS["words"]]()


@cache
def _pieces() -> Cutter:
    if SETTINGS["segmentation"] == "characters":
        return lambda word: [*word, ""]
    if SETTINGS["segmentation"] == "morfessor":
        from morfessor import BaselineModel

        lines = (FOLDER / "morphs.txt").read_bytes().decode().split("\n")[:-1]
        model = BaselineModel()
        model.load_data([(int(count), morph) for count, morph in (s.split(" ") for s in lines)])
        return lambda word: list(model.viterbi_segment(word, addcount=0)[0])
    from subword_nmt.apply_bpe import BPE

    bpe = BPE(io.StringIO((FOLDER / "bpe.codes").read_bytes().decode()), separator="")
    return lambda word: bpe.segment_tokens([word])


def _spelt(symbol: str) -> Iterator[str]:
    """A symbol that training never saw, in the longest ones that it did."""
    while symbol.strip(" ") or symbol in _KNOWN:
        length = next((n for n in range(len(symbol), 0, -1) if symbol[:n] in _KNOWN), 0)
        yield symbol[:length] or "<unk>"
        symbol = symbol[length or 1 :]


def symbols(text: str) -> list[str]:
    """What the model reads for a sentence."""
    text = unicodedata.normalize("NFC", text.lower() if SETTINGS["lowercase"] else text)
    found: list[str] = []
    for word in _words()(text):
        *inner, last = _pieces()(word)
        found += [own for piece in (*inner, f"{last} ") for own in _spelt(piece)]
    return [*found, "</s>"]


@cache
def _translator() -> ctranslate2.Translator:
    return ctranslate2.Translator(str(FOLDER))


def translate(lines: Sequence[str]) -> list[str]:
    """One translation for each sentence."""
    detokeniser, found = MosesDetokenizer(SETTINGS["target"]), []
    for number, line in enumerate(lines, start=1):
        if len(_words()(line)) > _MOST_WORDS:
            raise ValueError(
                f"Line {number} has over {_MOST_WORDS} words. Give one sentence a line."
            )
        if len(source := symbols(line)) == 1:
            found.append("")
            continue
        (result,) = _translator().translate_batch(
            [source],
            beam_size=SETTINGS["beam"],
            length_penalty=SETTINGS["length_penalty"],
            max_input_length=0,
            max_decoding_length=2 * len(source) + 10,
            disable_unk=True,
            suppress_sequences=[["<s>"]],
        )
        text = detokeniser.detokenize("".join(result.hypotheses[0]).split(), unescape=False)
        found.append(_closed_up(text))
    return found


if __name__ == "__main__":
    given = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
    sys.stdout.buffer.write("".join(f"{text}\n" for text in translate(list(given))).encode())
