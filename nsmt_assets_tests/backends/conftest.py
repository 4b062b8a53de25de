import pytest

from nsmt_assets.backends.native.training.dataset import as_part, write_sentences
from nsmt_assets_tests.backends.copying import sentences


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for split, count in (("train", 600), ("valid", 30)):
        for side in ("source", "target"):
            write_sentences(folder, f"{split}.{side}", [as_part(sentences(split, count))])
    return folder
