"""Korean, whose words carry their particles and endings."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from nsmt_assets.subjects.languages.generic import meanings

_STEMS = meanings(
    I="나 내 저 제 난 날 전 절",
    we="우리 저희 우린 우릴",
    you="너 네 니 넌 널 당신 너희 여러분 자네",
    he="그 걔 걘",
    she="그녀",
    it="그것 이것 저것 그거 이거 저거 그건 이건 저건 그게 이게 저게 그걸 이걸 저걸",
    they="그들 그것들 걔네",
)
_PARTICLE = re.compile(r"(?:에게|한테)?(?:[은는이가을를의도만와과랑]|이랑|하고|보다)?")
_COMMAND = re.compile(
    r"(?:세요|십시오|어라|아라|해라|거라|렴|[^여남]자|시다|줘|줘요|봐|^마|^마라|지마)$"
)
_WORDS = {"I": "나", "we": "우리", "you": "너", "he": "그", "she": "그녀"}


class Korean(DiscourseRules):
    verb_final = True
    pronoun_forms: ClassVar = {
        "subject": {
            "I": ["나는", "내가", "저는"],
            "we": ["우리는", "우리가"],
            "you": ["너는", "네가", "당신은"],
            "he": ["그는", "그가"],
            "she": ["그녀는", "그녀가"],
            "it": ["그것은", "그것이"],
            "they": ["그들은", "그들이"],
        },
        "object": {label: [f"{word}를", f"{word}에게"] for label, word in _WORDS.items()}
        | {"it": ["그것을"], "they": ["그들을", "그들에게"]},
    }
    gendered_words: ClassVar = meanings(he="그는 그가", she="그녀는 그녀가")

    def pronoun(self, word: Word, sentence: Sentence) -> str | None:
        # Alone, 그 and 저 mean "that".
        if word.text in ("그", "저") or (word.pos == "NOUN" and word.text[0] in "전절날"):
            return None
        for stem in sorted(_STEMS, key=len, reverse=True):
            if word.text.startswith(stem) and _PARTICLE.fullmatch(word.text, len(stem)):
                return _STEMS[stem]
        return None

    def is_predicate(self, word: Word) -> bool:
        if word.role in ("aux", "fixed", "cop", "xcomp", "flat") or word.is_punctuation:
            return False
        if word.role == "amod" and not word.dependents("nsubj"):
            return False
        # KAIST's and Sejong's tags of verbal endings both begin with e.
        endings = [tag for tag in word.tag.lower().split("+") if tag.startswith("e")]
        is_nominalised = "etn" in endings
        return not word.head or (bool(endings) and not is_nominalised)

    def is_topic(self, word: Word) -> bool:
        marked = word.role == "dislocated" and "jca" not in word.tag
        return marked or (word.role in ("advmod", "compound") and word.text in ("난", "넌", "우린"))

    def clings_to_verb(self, word: Word) -> bool:
        return word.text in ("안", "못")

    def is_command(self, clause: Clause) -> bool:
        last = [word for word in [clause.verb, *clause.after] if not word.is_punctuation][-1]
        return not clause.question and clause.type == "main" and bool(_COMMAND.search(last.text))
