"""Japanese, over Sudachi's short words and Universal Dependencies."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from nsmt_assets.subjects.languages.generic import meanings, words

_SINGULAR = meanings(
    I="私 わたし わたくし あたし 僕 ぼく ボク 俺 おれ オレ わし",
    we="我々 われわれ 我ら 私達 僕ら 僕達 俺達 俺ら うちら 我が わが 当社",
    you="あなた 貴方 貴女 君 きみ キミ お前 おまえ あんた 君達 諸君 皆さん お宅",
    he="彼 かれ あいつ 奴 やつ こいつ",
    she="彼女",
    it="それ これ あれ そいつ",
    they="彼ら 彼等 それら これら 連中 奴ら やつら",
)
_PLURAL_OF = {"I": "we", "we": "we", "you": "you"}
_PLURAL_ENDINGS = words("たち 達 ら 等 ども")
_NOMINALISERS = words(
    "こと 事 の もの つもり よう はず ため 必要 気 方 ほう 時 とき 前 後 あと 間 予定 ところ わけ"
)
_FORMULAS = words("ありがとう ありがたい おはよう ござる 御座る おめでとう")
_HUMBLE = re.compile(
    r"(?:いたし|致し|申し上げ|存じ[ま上あ]|伺[いっうわえ]|うかが[いっ]|参りま|拝[見読聴借受]|承り|かしこまり)"
    r"|^.{0,6}(?:[さか-ろ]せて(?:いただ|頂)|いたし|致し|申し上げ)"
)
_HONORIFIC = re.compile(
    r"(?:いらっしゃ|おっしゃ|仰[いっる]|召し上が|ご覧にな|ご存[じ知]|御存[じ知])"
    r"|^.{0,5}(?:なさ(?:っ|る|いま|ら)|ていらっしゃ|でいらっしゃ)"
)


class Japanese(DiscourseRules):
    verb_final = True
    question_endings = ("ですか", "ますか", "たか", "せんか", "のか", "ょうか")
    pronoun_forms: ClassVar = {
        "subject": {
            label: [f"{word} {particle}" for word in forms for particle in "はが"]
            for label, forms in {
                "I": ["私"],
                "we": ["私 たち"],
                "you": ["あなた", "君"],
                "he": ["彼"],
                "she": ["彼女"],
                "it": ["それ"],
                "they": ["彼 ら"],
            }.items()
        },
        "object": {
            label: [f"{word} {particle}" for particle in "をに"]
            for label, word in {
                "I": "私",
                "we": "私 たち",
                "you": "あなた",
                "he": "彼",
                "she": "彼女",
                "it": "それ",
                "they": "彼 ら",
            }.items()
        },
    }
    gendered_words: ClassVar = meanings(he="彼 父 兄 弟 息子 夫 男", she="彼女 母 姉 妹 娘 妻 女")

    def pronoun(self, word: Word, sentence: Sentence) -> str | None:
        label, before = _SINGULAR.get(word.text), sentence.beside(word, -1)
        if word.text == "前" and before and before.text == "お":
            label = "you"
        elif word.text == "君" and word.tag.startswith("接尾辞"):
            return None
        if label and sentence.lower_beside(word, 1) in _PLURAL_ENDINGS:
            return _PLURAL_OF.get(label, "they")
        return label

    def politeness(self, clause: Clause) -> str | None:
        """A request such as "ご確認いただけますか" is humble, yet English may say "could you"."""
        words = [clause.verb, *(word for word in clause.after if not word.is_punctuation)]
        prefix = clause.sentence.lower_beside(clause.verb, -1)
        form = "".join(word.text for word in words)
        if _HONORIFIC.match(form) or (prefix in ("ご", "御") and _HONORIFIC.match(prefix + form)):
            return "honorific"
        return "humble" if _HUMBLE.match(form) and "お願い" not in prefix + form else None

    def is_predicate(self, word: Word) -> bool:
        if (
            word.role not in ("root", "advcl", "ccomp", "acl", "csubj", "dep")
            or word.is_punctuation
        ):
            return False
        if word.pos == "VERB":
            return True
        has_subject = bool(word.dependents("nsubj", "csubj"))
        if word.role in ("acl", "advcl") and word.pos != "VERB" and not has_subject:
            # An adjective before its noun, or as an adverb, is no clause.
            return word.role == "advcl" and bool(word.dependents("mark"))
        return word.pos == "ADJ" or has_subject or bool(word.dependents("cop", "aux"))

    def is_relative(self, predicate: Word) -> bool:
        head = predicate.head
        return predicate.role == "acl" and head is not None and head.text not in _NOMINALISERS

    def clings_to_verb(self, word: Word) -> bool:
        """The first half of a compound verb, or a そう before する."""
        is_next = word.head is not None and word.index == word.head.index - 1
        return is_next and (word.pos == "VERB" or word.text in ("そう", "こう", "どう"))

    def is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        ending = [w for w in [clause.verb, *clause.after] if not w.is_punctuation]
        forms = " ".join(word.features.get("Inflection", "") for word in ending)
        while len(ending) > 1 and ending[-1].text in ("ね", "よ"):
            ending.pop()
        last = ending[-1]
        bare = last.text in ("て", "で") or (last.text == "な" and ending[-2:-1] == [clause.verb])
        proposes = "意志推量形" in last.features.get("Inflection", "") and last.lemma not in (
            "だ",
            "です",
        )
        is_verb = clause.verb.pos == "VERB" and clause.type == "main" and not clause.question
        return "命令形" in forms or (is_verb and (bare or proposes))

    def is_impersonal(self, clause: Clause) -> bool:
        return clause.verb.lemma in _FORMULAS

    def is_dependent_form(self, clause: Clause, earlier: list[Clause]) -> bool:
        return clause.type == "adverbial" and self.ending(clause).endswith(("て", "で", "ながら"))
