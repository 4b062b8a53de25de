import asyncio

import pytest
import spacy

from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.spacy_loading import load_pipeline, read_pipeline


def test_a_default_pipeline_is_known_by_name_and_version():
    assert Parser("it").identity == Parser("it").edition == "it_core_news_md-3.8.0"


def test_a_folder_that_is_retrained_in_place_has_a_new_identity(tmp_path):
    (tmp_path / "meta.json").write_text('{"lang": "it", "name": "mine", "version": "1"}')
    parser, seen = Parser("it", str(tmp_path)), []
    for weights in ("first", "second!", "first"):
        (tmp_path / "model").write_text(weights)
        seen.append(parser.identity)
    assert seen[0] == seen[2] != seen[1]
    assert parser.edition == "it_mine-1"


def test_a_command_runs_beside_its_script_and_is_known_by_it(tmp_path):
    parser = Parser("cs", command="sh parse.sh", folder=tmp_path)
    seen = set()
    for tag in ("VERB", "X"):
        row = "\\t".join(["1", "Spí", "spát", tag, "_", "_", "0", "root", "_", "_"])
        (tmp_path / "parse.sh").write_text(f"printf '{row}\\n'")
        assert parser.parse(["Spí"])[0].words[0].pos == tag
        seen.add(parser.identity)
    assert len(seen) == 2


def test_a_pipeline_is_fetched_inside_a_running_loop(tmp_path, monkeypatch):
    async def download(name, into):
        (into / f"{name}-3.8.0").mkdir(parents=True)
        (into / f"{name}-3.8.0" / "config.cfg").write_text("fetched")

    async def notebook_cell():
        return pipelines.locate("xx_core")

    monkeypatch.setenv("NSMT_CACHE", str(tmp_path))
    monkeypatch.setattr(pipelines, "_download", download)
    assert (asyncio.run(notebook_cell()) / "config.cfg").read_text() == "fetched"


def test_a_japanese_line_past_the_segmenter_s_limit_is_parsed_whole():
    line = ("1234567890" * 40 + "と言った。") * 120
    assert len(line.encode()) > 49_149
    (sentence,) = Parser("ja").parse([line])
    assert "".join(line[word.start : word.end] for word in sentence.words) == line


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The geese weren't flying, so Dr. Okonkwo's been worse off since 9 a.m."),
        ("it", "Ieri le oche volavano sui laghi, e noi gliel'avremmo detto volentieri."),
        ("fi", "Eilen hanhet lensivät järvien yli, emmekä olisi kertoneet siitä kenellekään."),
    ],
)
def test_a_pipeline_loaded_without_its_word_list_parses_as_spacy_s_does(language, text):
    def parsed(pipeline):
        return [(w.lemma_, w.pos_, w.tag_, str(w.morph), w.dep_, w.head.i) for w in pipeline(text)]

    name = pipelines.default_pipeline(language)
    whole = spacy.load(pipelines.locate(name), exclude=["ner", "senter"])
    load_pipeline(name)
    light = read_pipeline(name)
    assert len(light.vocab.strings) < len(whole.vocab.strings) / 10
    assert parsed(light) == parsed(whole)
