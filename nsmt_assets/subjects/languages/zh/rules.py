"""Chinese. spaCy's parser has Stanford's labels, and is given the simplified script.

A treebank may have UD's labels, and either script.
"""

from itertools import takewhile
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.parsing.unspaced import simplified
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from nsmt_assets.subjects.languages.generic import meanings, word_lists, words

_PRONOUNS = meanings(
    we="我们 我們 咱们 咱們 咱",
    they="他们 他們 她们 她們 它们 它們 牠們 这些 這些 那些",
    I="我 俺",
    you="你 妳 您",
    he="他",
    she="她",
    it="它 牠 这 這 那",
)
_COMMANDS = words("请 請 别 別 不要 勿")
_IMPERSONAL = words(
    "有 没有 沒有 下雨 下雪 谢谢 謝謝 对不起 對不起 抱歉 再见 再見 对 對 好 没错 沒錯"
)
_PREPOSITIONS = words(
    "在 从 從 由 于 於 据 據 以 对 對 到 为 為 给 給 用 像 如 自 至 按 按照 根据 根據 通过 通過 "
    "经过 經過 随着 隨著 作为 作為 包括 截至 来说 來說"
)
_OPENING_ADVERBS = (
    "但",
    "可是",
    "不过",
    "不過",
    "所以",
    "如果",
    "要是",
    "因为",
    "因為",
    "虽然",
    "雖然",
)
_NEGATIONS = words("不 没 沒 别 別")
_CONJUNCTIONS = words("但 但是 可是 不过 不過 所以 而且 然后 然後 那 那么 那麼 结果 結果 不然")
_FORMS = {
    "I": ["我"],
    "we": ["我们", "我們"],
    "you": ["你"],
    "he": ["他"],
    "she": ["她"],
    "it": ["它", "这", "這"],
    "they": ["他们", "他們"],
}


class Chinese(DiscourseRules):
    question_endings = ("吗", "嗎")
    pronoun_forms: ClassVar = {"subject": _FORMS, "object": _FORMS | {"it": ["它"]}}
    masked_pronouns: ClassVar = word_lists(
        I="我",
        we="我们 咱们 我們",
        you="你 你们 您",
        he="他",
        she="她",
        it="它 这 那",
        they="他们 她们 它们 他們",
    )
    gendered_words: ClassVar = meanings(
        he="他 爸爸 父亲 父親 先生", she="她 妈妈 媽媽 母亲 母親 小姐"
    )

    def fitted(self, form: str, clause: Clause) -> str:
        text = clause.sentence.text
        return form.replace("们", "們") if simplified(text) != text else form

    def grammatical_gap(self, sentence: Sentence, gap: int) -> int:
        """A subject stands before a negation, and after a conjunction that joins clauses."""
        found = sentence.words
        while gap and found[gap - 1].text in _NEGATIONS and found[gap - 1].end == found[gap].start:
            gap -= 1
        return gap + (found[gap].text in _CONJUNCTIONS and gap + 1 < len(found))

    def pronoun(self, word: Word, sentence: Sentence) -> str | None:
        """The segmenter often leaves a pronoun joined to its neighbour, as in 我会 and 告诉我."""
        text = word.text.replace("其他", "").replace("吉他", "")
        if sentence.lower_beside(word, 1).startswith(("们", "們")):
            text += "们"
        return next((label for form, label in _PRONOUNS.items() if form in text), None)

    def is_predicate(self, word: Word) -> bool:
        if word.relation in ("amod", "acl") and not word.dependents("nsubj", "dobj", "obj"):
            return False
        if word.role in (
            "aux",
            "auxpass",
            "cop",
            "advmod",
            "xcomp",
            "compound",
            "nmod",
            "mark",
            "case",
        ):
            return False
        # Stanford's labels make a bare verb after "want" a ccomp, where UD has xcomp.
        if word.role == "ccomp" and word.head and word.index == word.head.index + 1:
            return False
        has_subject = bool(word.dependents("nsubj", "nsubjpass", "cop"))
        if word.text in _PREPOSITIONS and word.head and not has_subject:
            return False
        stands_alone = word.role in ("root", "parataxis")
        return has_subject or word.pos == "VERB" or (word.pos == "ADJ" and stands_alone)

    def tagged_verbs(self, sentence: Sentence) -> list[Word]:
        """A noun's copula stands for it: that is where a subject goes."""
        verbs = [
            next(iter(word.dependents("cop")), word) if word.pos != "VERB" else word
            for word in super().tagged_verbs(sentence)
        ]
        return sorted(verbs, key=lambda word: word.index)

    def is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        opening = [word.text for word in [*clause.before, clause.verb] if not word.is_punctuation]
        proposes = self.ending(clause).endswith("吧") and clause.predicate.pos == "VERB"
        lets = opening[:1] in (["让"], ["讓"]) and self.ending(clause)[1:2] == "我"
        asks = not _COMMANDS.isdisjoint(opening[:2])
        return not clause.question and (asks or proposes or lets)

    def is_impersonal(self, clause: Clause) -> bool:
        """Also a clause that is itself a subject, as "learning" is in "learning is hard"."""
        exists = clause.verb.text.endswith("有") and len(clause.verb.text) <= 2
        is_set = clause.verb.text in _IMPERSONAL or (exists and clause.verb.text[0] in "还還只没沒")
        return is_set or clause.predicate.role == "csubj"

    def is_dependent_form(self, clause: Clause, earlier: list[Clause]) -> bool:
        """A second verb with no pause and no conjunction before it: 去商店买菜."""
        if not earlier or earlier[-1].type == "relative":
            return False
        between = clause.sentence.words[earlier[-1].verb.index : clause.verb.index]
        is_parted = any(word.is_punctuation or word.role == "mark" for word in between)
        return not is_parted and clause.predicate.role != "ccomp"

    def clings_to_verb(self, word: Word) -> bool:
        """Modals, prepositional phrases and most adverbs follow the subject."""
        is_adverb = word.role == "advmod" and not word.text.startswith(_OPENING_ADVERBS)
        return (
            is_adverb or word.role == "xcomp" or word.pos == "ADP" or word.relation == "nmod:prep"
        )

    def has_room_for(self, label: str, clause: Clause) -> bool:
        verb = clause.verb
        earlier = clause.sentence.words[: verb.index]
        phrase = list(takewhile(lambda word: not word.is_punctuation, reversed(earlier)))
        # Parsed or not, a subject is there: a clause, a pronoun, or the noun that English repeats.
        if any(w.head is verb and w.pos == "VERB" and w.role == "dep" for w in phrase):
            return False
        if any(w.pos == "PRON" and w.role in ("dep", "nsubj") for w in phrase):
            return False
        if label not in ("I", "we", "you") and any(w.pos in ("PROPN", "NOUN") for w in phrase):
            return False
        # 这个花叫什么 asks of the flower, where English asks what "you" call it.
        asks_of_noun = clause.question and verb.dependents("nsubj")
        return not (label == "you" and (asks_of_noun or verb.text == "请问"))

    def has_object(self, clause: Clause) -> bool:
        fronted = any(word.text in ("把", "将", "將") for word in clause.before)
        return fronted or super().has_object(clause)
