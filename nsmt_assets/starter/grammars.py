"""Saying one clause in each language."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import yaml

from nsmt_assets.locations import BUNDLED
from nsmt_assets.starter.meaning import Event


class VerbGroup(NamedTuple):
    before: str
    finite: str
    after: str = ""


@dataclass(frozen=True)
class Said:
    words: list[str]
    verb: int
    """The finite verb's place among the words."""
    kind: str


def _nth(forms: str, index: int) -> str:
    return forms.split()[index]


def _gendered(forms: str, event: Event) -> str:
    return forms.split("|")[-1 if event.who.gender == "she" else 0]


def _agreeing(forms: str, event: Event) -> str:
    return _nth(forms, 2 * event.who.is_plural + (event.who.gender == "she"))


class Grammar:
    negation = ""
    opening_question, closing_question = "", "?"
    commas_before: tuple[str, ...] = ("but", "although")

    def __init__(self, language: str) -> None:
        text = (BUNDLED / "starter" / f"{language}.yaml").read_text(encoding="utf-8")
        self.words: dict[str, Any] = yaml.load(text, yaml.BaseLoader)

    def verb(self, event: Event) -> VerbGroup:
        raise NotImplementedError

    def drops(self, event: Event) -> bool:
        return event.subject in ("dropped", "shared")

    def subject(self, event: Event) -> str:
        if self.drops(event):
            return ""
        if event.subject == "name":
            return self.words["names"][event.who.gender][event.which]
        if event.subject == "group":
            return list(self.words["groups"].values())[event.which]
        return _gendered(self.words["pronouns"][event.who.slot], event)

    def complement(self, event: Event) -> str:
        forms = self.words[event.kind][event.complement] if event.kind else ""
        return (
            _agreeing(forms, event)
            if event.kind == "adjectives" and " " in forms
            else _gendered(forms, event)
        )

    def inverts(self, event: Event) -> bool:
        return False

    def say(self, event: Event) -> Said:
        group, subject = self.verb(event), self.subject(event)
        early, late = ("", subject) if self.inverts(event) else (subject, "")
        denial = self.negation if event.negated else ""
        before = f"{early} {denial} {group.before}".split()
        adverb = self.words["adverbs"][event.tense] if event.timed else ""
        after = f"{late} {group.after} {self.complement(event)} {adverb}".split()
        kind = "overt" if subject else "shared" if event.subject == "shared" else "null"
        return Said([*before, group.finite, *after], len(before), kind)


class English(Grammar):
    def drops(self, event: Event) -> bool:
        return event.subject == "shared"

    def inverts(self, event: Event) -> bool:
        return event.question

    def verb(self, event: Event) -> VerbGroup:
        slot = event.who.slot
        denial = "not" if event.negated else ""
        forms = self.words["verbs"].get(event.verb, "be").split()
        if event.tense == "future":
            return VerbGroup("", "will", f"{denial} {forms[0]}")
        if event.verb == "be":
            return VerbGroup(
                "",
                _nth(
                    "am are is are are are"
                    if event.tense == "present"
                    else "was were was were were were",
                    slot,
                ),
                denial,
            )
        form = 2 if event.tense == "past" else int(slot == 2)
        if event.negated or event.question:
            return VerbGroup("", _nth("do does did", form), f"{denial} {forms[0]}")
        return VerbGroup("", forms[form])


class Italian(Grammar):
    negation = "non"

    def verb(self, event: Event) -> VerbGroup:
        slot, be = event.who.slot, "sono sei è siamo siete sono"
        forms = self.words["verbs"].get(event.verb, f"{be} stat sar").split()
        if event.tense == "present":
            return VerbGroup("", forms[slot])
        if event.tense == "future":
            return VerbGroup("", forms[7] + _nth("ò ai à emo ete anno", slot))
        if event.verb == "be":
            return VerbGroup("", _nth("ero eri era eravamo eravate erano", slot))
        if event.kind == "places":
            return VerbGroup("", _nth(be, slot), forms[6] + _agreeing("o a i e", event))
        return VerbGroup("", _nth("ho hai ha abbiamo avete hanno", slot), f"{forms[6]}o")


class Spanish(Grammar):
    negation, opening_question = "no", "¿"

    def verb(self, event: Event) -> VerbGroup:
        ser = "soy eres es somos sois son era eras era éramos erais eran ser"
        estar = (
            "estoy estás está estamos estáis están estaba estabas estaba estábamos estabais "
            "estaban estar"
        )
        forms = self.words["verbs"].get(event.verb, ser if event.kind == "nouns" else estar).split()
        if event.tense == "future":
            return VerbGroup("", forms[12] + _nth("é ás á emos éis án", event.who.slot))
        return VerbGroup("", forms[event.who.slot + 6 * (event.tense == "past")])


class Greek(Grammar):
    negation, closing_question = "δεν", ";"

    def verb(self, event: Event) -> VerbGroup:
        slot = event.who.slot
        particle = "θα" if event.tense == "future" else ""
        if event.verb == "be":
            past = event.tense == "past"
            return VerbGroup(
                particle,
                _nth(
                    "ήμουν ήσουν ήταν ήμασταν ήσασταν ήταν"
                    if past
                    else "είμαι είσαι είναι είμαστε είστε είναι",
                    slot,
                ),
            )
        stems = self.words["verbs"][event.verb].split()
        if event.tense == "past":
            return VerbGroup(
                "", stems[2 if slot in (3, 4) else 1] + _nth("α ες ε αμε ατε αν", slot)
            )
        stem = stems[2 if particle else 0]
        return VerbGroup(
            particle,
            stem.split(",")[slot] if "," in stem else stem + _nth("ω εις ει ουμε ετε ουν", slot),
        )


class Finnish(Grammar):
    commas_before = ("but", "although", "because", "that")

    def drops(self, event: Event) -> bool:
        """Finnish keeps its third-person pronouns."""
        return event.subject == "shared" or (event.subject == "dropped" and event.who.slot % 3 != 2)

    def inverts(self, event: Event) -> bool:
        return event.question

    def complement(self, event: Event) -> str:
        whole = super().complement(event)
        return _nth(whole, event.negated) if event.kind == "objects" else whole

    def verb(self, event: Event) -> VerbGroup:
        slot, past, forms = (
            event.who.slot,
            event.tense == "past",
            self.words["verbs"][event.verb].split(),
        )
        if event.negated:
            return VerbGroup(
                "",
                _nth("en et ei emme ette eivät", slot),
                forms[6 + event.who.is_plural] if past else forms[0],
            )
        stem, singular, plural = forms[3:6] if past else forms[:3]
        finite = [f"{stem}n", f"{stem}t", singular, f"{stem}mme", f"{stem}tte", plural][slot]
        clitic = "ko" if set(finite) & set("aou") else "kö"
        return VerbGroup("", finite + (clitic if event.question else ""))


_GRAMMARS = {"en": English, "it": Italian, "es": Spanish, "el": Greek, "fi": Finnish}


@cache
def grammar(language: str) -> Grammar:
    return _GRAMMARS[language](language)
