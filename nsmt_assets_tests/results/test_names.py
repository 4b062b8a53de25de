from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets.results.names import short_names


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("out/test.hyp.DLUT.en out/test.hyp.Online-A.en", "DLUT Online-A"),
        ("nt18.NICT.5515.fi-en nt18.HY-fi-en.5569.fi-en", "NICT.5515 HY-fi-en.5569"),
        ("t.Online-A.en t.Online-B.en", "Online-A Online-B"),
        ("run_small.txt run_smart.txt", "small smart"),
        ("runs/big/hyp.txt runs/tiny/hyp.txt", "big tiny"),
        ("out.txt out.new.txt", "out out.new"),
        ("out/only.txt", "only.txt"),
    ],
)
def test_what_all_names_share_is_cut(paths, names):
    assert short_names(list(map(Path, paths.split()))) == names.split()


@given(st.lists(st.text("ab1._-/ ", min_size=1, max_size=8).map("{}x".format), max_size=5))
def test_each_file_gets_a_name_of_its_own(paths):
    names = short_names(list(map(Path, paths)))
    assert len(set(names)) == len(paths) and all(names)
