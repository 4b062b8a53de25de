import pytest

from nsmt_assets.text.sentence_ends import sentences_in


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("it", "Sa che ero triste. |Sarò pronto domani."),
        ("it", "Il dott. Rossi ha 3.5 euro. |«Vieni!» disse. |G. Verdi no."),
        ("it", "sa che ero triste. |sarò pronto domani."),
        ("es", "La Sra. García llegó. |¿Vienes? |¡Sí!"),
        ("el", "Έρχεσαι; |Ναι."),
        ("en", "Mr. Smith left; I stayed... |Why?"),
        ("fi", "Tulen 3. toukokuuta. |Hän ei tule."),
        ("ja", "「行こう。」と言った。|雨だ！"),
        ("zh", "我来了。|你呢？"),
        ("ko", "갔어요. |왔어요?"),
        ("it", ""),
    ],
)
def test_a_line_is_cut_where_a_sentence_ends(language, marked):
    wanted = [sentence.strip() for sentence in marked.split("|")]
    assert sentences_in(marked.replace("|", ""), language) == wanted
