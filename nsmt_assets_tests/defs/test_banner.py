"""What the banner says. test_ui.py finds it in a browser."""

from unittest import mock

from nsmt_assets.defs import banner
from nsmt_assets_tests.watching import TINY


def said(study):
    with mock.patch.dict("os.environ", study.env):
        return banner.contents(str(study.file))


def test_it_is_empty_until_a_setting_makes_the_model_stale(tiny):
    assert said(tiny) == ""
    tiny.edit(training=TINY["training"] | {"max_updates": 5})
    assert "1 model and 8 other results went stale" in said(tiny)
    assert "The cause: max_updates changed from 4 to 5." in said(tiny)


def test_the_user_s_text_stays_text(tiny):
    tiny.edit(**{"<b>key</b>": 1})
    assert "cannot be read" in said(tiny)
    assert "&lt;b&gt;key" in said(tiny)

    (tiny.folder / "<i>.tsv").write_text("it\ten\nVendiamo la casa.\tWe sell the house.\n")
    tiny.edit(test_sets={"mine": {"it": {"path": "<i>.tsv"}}})
    assert "The cause: &lt;i&gt;.tsv changed." in said(tiny)
