"""A Transformer as a folder that CTranslate2 runs without this package."""

import shutil
from pathlib import Path

from nsmt_assets.backends.backend import Search
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.ctranslate_engine import convert
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_json, write_json
from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.spacy_loading import load_pipeline
from nsmt_assets.text.scripts import UNSPACED

_FORMAT = 1
_NEEDS = {
    "bpe": ["subword-nmt"],
    "morfessor": ["morfessor", "subword-nmt"],
    "ja": ["sudachipy", "sudachidict-core"],
    "zh": ["spacy", "spacy-pkuseg", "opencc"],
}


def export(checkpoint: Path, codec: Codec, folder: Path, search: Search) -> None:
    """Beside the model go its segmentation, and a script that turns text into its symbols."""
    if codec.context or codec.whole_words or codec.labels_go in ("in_source", "to_second_encoder"):
        raise NsmtError(
            "This model reads earlier sentences or pronoun labels, or writes placeholders, which "
            "takes this package. Export an experiment that does not."
        )
    convert(checkpoint, folder, codec.vocabulary.symbols)
    source = codec.language_of(codec.source)
    method = read_json(codec.folder / "segmentation.json")["method"]
    words = source if source in UNSPACED and not codec.only_moses else "moses"
    settings = {
        "format": _FORMAT,
        "source": source,
        "target": codec.language_of(codec.target),
        "lowercase": codec.lowercased[codec.source],
        "words": words,
        # Morfessor cuts only the side that is not English.
        "segmentation": "bpe" if (method, source) == ("morfessor", "en") else method,
        "beam": search.beam,
        "length_penalty": search.length_penalty,
    }
    write_json(folder / "text.json", settings)
    for name in ("bpe.codes", "morphs.txt"):
        if (codec.folder / name).exists():
            shutil.copyfile(codec.folder / name, folder / name)
    if words == "zh":
        load_pipeline(pipelines.default_pipeline("zh")).tokenizer.to_disk(folder / "words")
    packages = ["ctranslate2", "sacremoses", *_NEEDS.get(method, []), *_NEEDS.get(words, [])]
    (folder / "requirements.txt").write_text("\n".join(packages) + "\n", encoding="utf-8")
    shutil.copyfile(BUNDLED / "exported" / "translate.py", folder / "translate.py")
