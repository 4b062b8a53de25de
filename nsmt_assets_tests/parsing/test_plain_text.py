import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets.parsing.plain_text import plain_text


def plain(line, language):
    return plain_text(line, language, {"έχουμε"}.__contains__)


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("it", "C´era un`idea", "C'era un'idea"),
        ("en", "we´ve `quoted` it", "we've quoted it"),
        ("it", "e' vero, perche' puo' farlo un po'", "è vero, perché può farlo un po'"),
        ("it", "disse 'vado a casa' ieri", "disse 'vado a casa' ieri"),
        ("es", "NO TENGO TIEMPO. ADIÓS", "No tengo tiempo. Adiós"),
        ("en", "NOW I KNOW", "Now I know"),
        ("el", "ΔΕΝ ΕΧΟΥΜΕ", "Δεν έχουμε"),
        ("ja", "NASAで働く", "NASAで働く"),
        ("en", "it&#39;s &amp;quot;R&D&quot; &c;", 'it\'s "R&D" &c;'),
        ("fi", " ym\u00admär\u200brä \t nyt ", "ymmärrä nyt"),
        ("ko", unicodedata.normalize("NFD", "책을 읽었다"), "책을 읽었다"),
        ("ja", unicodedata.normalize("NFD", "学校がある"), "学校がある"),
        ("ja", "着いた(´∀｀)寝る。(^_^)", "着いた。寝る。"),
        ("ja", "遅れましたm(_ _)m", "遅れました。"),
        ("ja", "買ったヽ(´▽｀)ノ(^_^)ノートを", "買った。ノートを"),
        ("ja", "彼（ジョン・スミス）が来た", "彼（ジョン・スミス）が来た"),
        ("ko", "봤어요m(_ _)m", "봤어요."),
        ("it", "vado(^_^) e torno (T_T)", "vado e torno"),
        ("en", "the key (user_id) and a note (*)", "the key (user_id) and a note (*)"),
        ("en", "Ｗｅ＇ｒｅ ｌａｔｅ．", "We're late."),
        ("ja", "田中(28)は東京（本社）にいる", "田中(28)は東京（本社）にいる"),
    ],
)
def test_a_line_as_parsers_expect_it(language, line, expected):
    assert plain(line, language)[0] == expected


def test_a_character_spans_all_that_it_was_made_from():
    line = "l&apos;e\u0301"
    _, starts, ends = plain(line, "es")
    assert [line[a:b] for a, b in zip(starts, ends, strict=True)] == ["l", "&apos;", "e\u0301"]


@given(
    st.lists(st.sampled_from([*"İßΣAe'´ .(^)\u0301\u00ad\u1100\u1161\u0958", "&amp;", "&#0;"])),
    st.sampled_from(["it", "el", "ko", "en"]),
)
def test_offsets_run_forward_inside_the_line(parts, language):
    line = "".join(parts)
    text, starts, ends = plain(line, language)
    assert len(text) == len(starts) and starts == sorted(starts)
    assert all(0 <= start < end <= len(line) for start, end in zip(starts, ends, strict=True))
