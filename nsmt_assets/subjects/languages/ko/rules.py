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
_BOUND_NOUNS = re.compile(
    r"(?:것|거|게|걸|건|수|때|뒤|후|다음|줄|적|동안|예정|생각|경우|편|데|중|듯|뿐|만큼)"
    r"(?:[은는이가을를도에]|밖에|[이입였예][가-힣]*|[다야]|에요|죠)?|겁니[다까]|때문.*|만[한하].*"
)
_MODAL = re.compile("[야게도면안] [되된됩돼됐]|[야] [하한합해했]|고 [싶있]|지 [않못말마]")
_POSTPOSITION = re.compile("(?:위|대|통|의|관|인)(?:해|한$|하여)|따라|따른$")
_TIMES = re.compile("(?:오늘|내일|어제|지금|이제|요즘|올해|현재|처음|때)[은는도]")
_HUMBLE = re.compile("드[리릴립렸려]|뵙|뵈|여쭙|여쭤|여쭈|모시[겠고러]|모셔|모실")
_HONORIFIC = re.compile(
    r"(?<!마)(?:셨|십니[다까]|시나요|신가요|시겠|실래|실까)|^(?:계[시신세실]|드[시세]|주무)|.[으하](?:시|세요)"
)
_POLITE = re.compile(r"(?:요|니다|니까|시오|죠)\W*$")
_POLITE_FORMS = {"나는": "저는", "내가": "제가", "너는": "당신은", "네가": "당신이"}
_WORDS = {"I": "나", "we": "우리", "you": "너", "he": "그", "she": "그녀"}


class Korean(DiscourseRules):
    verb_final = True
    question_endings = ("습니까", "입니까", "합니까", "나요", "까요")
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

    def fitted(self, form: str, clause: Clause) -> str:
        return _POLITE_FORMS.get(form, form) if _POLITE.search(clause.sentence.text) else form

    def pronoun(self, word: Word, sentence: Sentence) -> str | None:
        # Alone, 그 and 저 mean "that".
        if word.text in ("그", "저") or (word.pos == "NOUN" and word.text[0] in "전절날"):
            return None
        for stem in sorted(_STEMS, key=len, reverse=True):
            if word.text.startswith(stem) and _PARTICLE.fullmatch(word.text, len(stem)):
                return _STEMS[stem]
        return None

    def politeness(self, clause: Clause) -> str | None:
        is_honorific, is_humble = (form.search(clause.verb.text) for form in (_HONORIFIC, _HUMBLE))
        # In "말씀드리셨어요?" the hearer speaks humbly to a third person.
        if is_honorific and not is_humble:
            return "honorific"
        return "humble" if is_humble and not is_honorific and "겠" in clause.verb.text else None

    def clings_to_verb(self, word: Word) -> bool:
        return word.text in ("안", "못")

    def is_predicate(self, word: Word) -> bool:
        # KAIST's and Sejong's tags of verbal endings both begin with e.
        tags = word.tag.lower().split("+")
        if word.role in ("aux", "fixed", "cop") or tags[0] in ("px", "vx") or "etn" in tags:
            return False
        # In "갈 수 있다" and "갈 것이다" the verb is 갈.
        is_grammar = tags[0] in ("nbn", "nnb") or word.text.startswith(("때문", "라는", "라고"))
        if is_grammar or any(child.text == "수" for child in word.dependents("nsubj")):
            return False
        modifies = word.role in ("amod", "acl", "advmod", "xcomp") or word.text.endswith("게")
        is_adjective = word.pos == "ADJ" or not {"paa", "va", "xsm", "xsa"}.isdisjoint(tags)
        if modifies and is_adjective and self.is_bare(word):
            return False
        return any(tag.startswith("e") for tag in tags) and not _POSTPOSITION.match(word.text)

    def tagged_verbs(self, sentence: Sentence) -> list[Word]:
        """Treebanks differ on whether the 되다 of "가야 된다" is an auxiliary. Here it is."""
        return [
            word
            for word in super().tagged_verbs(sentence)
            if not _MODAL.match(f"{sentence.lower_beside(word, -1)[-1:]} {word.text}")
        ]

    def is_bare(self, predicate: Word) -> bool:
        """Whether nothing makes a modifier a clause: a subject, or a following "것" or "때"."""
        is_clausal = predicate.head and _BOUND_NOUNS.fullmatch(predicate.head.text)
        return not (self.parsed_subject(predicate) or is_clausal)

    def is_relative(self, predicate: Word) -> bool:
        head = predicate.head
        return super().is_relative(predicate) and not (head and _BOUND_NOUNS.fullmatch(head.text))

    def parsed_subject(self, predicate: Word) -> Word | None:
        """A topic counts, but not a time or a place, nor the complement of "become"."""
        for word in predicate.dependents("nsubj", "csubj", "dislocated"):
            tags = set(word.tag.lower().split("+"))
            is_other = tags & {"jca", "jkb", "jcc", "jkc"} or _TIMES.match(word.text)
            if not is_other and word.text != "수":
                return word
        return None

    def is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        last = [clause.verb, *(word for word in clause.after if not word.is_punctuation)][-1]
        is_verb = clause.verb.pos == "VERB" and clause.type == "main"
        return is_verb and not clause.question and bool(_COMMAND.search(last.text))

    def is_dependent_form(self, clause: Clause, earlier: list[Clause]) -> bool:
        is_last = clause.sentence.lower_beside(clause.verb, 1) in ("", ".", "?", "!")
        leans = self.ending(clause).endswith(("고", "서", "며", "러", "게", "아", "어", "여", "해"))
        return leans and not is_last and "ef" not in clause.verb.tag.lower().split("+")
