"""Italian."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import meanings, subject_forms, word_lists, words
from nsmt_assets.subjects.languages.romance import RomanceRules
from nsmt_assets.subjects.morphology import Conjugation, Paradigm, Reading, lexicon

_VERB, _ARE, _OTHER = "[aei]re|rre|rsi", "ar(e|si)", "[ei]r(e|si)|rre"
_PARADIGMS = [
    Paradigm(
        "ava ando avano ato",
        _ARE,
        "o:1s i:2s,1s?,2s?,3s?,3s! a:3s,2s! iamo:1p,1p! ate:2p,2p! ano:3p ino:3p? iate:2p? "
        "ai:1s ò:3s arono:3p",
    ),
    Paradigm(
        "eva endo uto",
        _VERB,
        "o:1s ono:3p i:2s,2s! e:3s iamo:1p,1p! ete:2p,2p! iate:2p? é:3s etti:1s ette:3s ettero:3p",
    ),
    Paradigm(
        "iva ivano ì irono", _VERB, "i:2s,2s! e:3s iamo:1p,1p! ite:2p,2p! ii:1s ì:3s irono:3p"
    ),
    Paradigm("ano ono", _OTHER, "o:1s a:1s?,2s?,3s?,3s! ono:3p ano:3p?"),
    Paradigm("isce", _OTHER, "isci:2s,2s! isce:3s"),
    Paradigm("iene", _OTHER, "ieni:2s,2s! iene:3s"),
    Paradigm("ero", _OTHER, "i:1s e:3s ero:3p"),
    Paradigm("va vano", _VERB, "vo:1s vi:2s va:3s vamo:1p vate:2p vano:3p sti:2s mmo:1p ste:2p"),
    Paradigm("ssero", _VERB, "ssi:1s,2s sse:3s ssimo:1p ssero:3p"),
    Paradigm(
        "rebbe rà",
        _VERB,
        "rò:1s rai:2s rà:3s remo:1p rete:2p ranno:3p "
        "rei:1s resti:2s rebbe:3s remmo:1p reste:2p rebbero:3p",
    ),
]
_IRREGULAR = {
    "essere": "sono:1s,3p son:1s,3p sei:2s è:3s siamo:1p siete:2p ero:1s eri:2s era:3s eravamo:1p "
    "eravate:2p erano:3p fui:1s fosti:2s fu:3s fummo:1p foste:2p furono:3p sia:1s?,2s?,3s?,3s! "
    "siate:2p?,2p! siano:3p? sii:2s! fossi:1s,2s fosse:3s fossimo:1p fossero:3p",
    "avere": "ho:1s hai:2s ha:3s abbiamo:1p avete:2p hanno:3p abbia:1s?,2s?,3s?,3s! "
    "abbiate:2p?,2p! abbiano:3p? abbi:2s!",
    "andare": "vado:1s vai:2s,2s! va:3s,2s! vanno:3p vada:1s?,2s?,3s?,3s! vadano:3p?",
    "fare": "feci:1s fece:3s fecero:3p faccio:1s fai:2s,2s! fa:3s,2s! facciamo:1p,1p! "
    "fate:2p,2p! fanno:3p "
    "faccia:1s?,2s?,3s?,3s! facciano:3p?",
    "dare": "diedi:1s diede:3s demmo:1p diedero:3p do:1s dà:3s danno:3p dia:1s?,2s?,3s?,3s! "
    "diano:3p?",
    "stare": "stetti:1s stette:3s sto:1s stai:2s,2s! sta:3s stanno:3p stia:1s?,2s?,3s?,3s! "
    "stiano:3p?",
    "sapere": "so:1s sai:2s sa:3s sappiamo:1p sanno:3p",
    "potere": "posso:1s puoi:2s può:3s possiamo:1p possono:3p",
    "volere": "voglio:1s vuoi:2s vuole:3s vuol:3s vogliamo:1p",
    "dovere": "devo:1s devi:2s deve:3s dobbiamo:1p devono:3p",
    "dire": "dite:2p,2p!",
    "uscire": "esci:2s,2s! esce:3s",
    "riuscire": "riesci:2s riesce:3s",
    "morire": "muori:2s muore:3s",
    "sedere": "siedi:2s,2s! siede:3s",
    "possedere": "possiedi:2s possiede:3s",
    "piacere": "piacciamo:1p",
    "parere": "pare:3s",
}
_ENCLITICS = re.compile(r"(.{2,}?)(?:[mtcv]i|l[oaie]|gli|ne|(?:[mtcv]|gli)e(?:l[oaie]|ne))")


def _spellings(stem: str, ending: str) -> list[str]:
    """Before i, "cerc-" is written "cerch-" and "mangi-" is written "mang-"."""
    return [stem, stem.removesuffix("h"), f"{stem}i"] if ending[:1] == "i" else [stem]


class Italian(RomanceRules):
    language = "it"
    conjugation = Conjugation("it", _PARADIGMS, _IRREGULAR, _spellings)
    that, impersonal_clitic = "che", "si"
    openers = meanings(
        and_="e ed né",
        but="ma però bensì",
        or_="o oppure ovvero",
        that="che",
        because="perché perchè poiché siccome giacché affinché",
        if_="se qualora purché",
        when="quando mentre finché appena allorché",
        although="sebbene benché nonostante",
        as_="come",
        what="chi cosa cos' dove dov' com' quanto quanti quante quanta qual chiunque",
        which="cui quale quali",
    )
    pronouns: ClassVar = {
        "io": (1, "Sing"),
        "tu": (2, "Sing"),
        "noi": (1, "Plur"),
        "voi": (2, "Plur"),
        **dict.fromkeys(words("lui lei egli ella esso essa"), (3, "Sing")),
        **dict.fromkeys(words("loro essi esse"), (3, "Plur")),
    }
    clitics = words(
        "mi ti si ci vi ne lo la li le gli l' m' t' s' c' n' ce ve me te glielo gliela gliene"
    )
    object_clitics = words("lo la li l' glielo gliela")
    negations = words("non")
    never_verbs = words(
        "solo anche ora ancora dopo circa verso entro contro senza sotto prima come insieme grazie "
        "invece fino oltre molti tutti e ed meno via cioè ecco"
    )
    articles = words("il lo la i gli le l' un uno una un'")
    auxiliaries = words("essere avere venire stare andare potere dovere volere sembrare")
    copulas = words("essere venire sembrare risultare diventare")
    weather_verbs = words("piovere piovigginare nevicare grandinare diluviare")
    impersonal_verbs = weather_verbs | words("bisognare occorrere bastare tuonare")
    impersonal_phrases = frozenset(
        [("fare", w) for w in words("caldo freddo fresco buio bel brutto")]
        + [("essere", w) for w in words("tardi presto mezzanotte mezzogiorno")]
    )
    statives = words(
        "essere avere potere dovere volere sapere sembrare conoscere capire piacere vivere "
        "abitare amare stare"
    )
    linking = words("sentire rimanere restare stare apparire divenire")
    becoming = words("trasformare rivelare dimostrare")
    epicenes = words(
        "persona vittima guida spia stella star genio mostro angelo membro individuo tesoro "
        "essere celebrità autorità figura"
    )
    invariables = words(
        "idiota entusiasta ipocrita atleta pilota poeta collega belga molto troppo tanto poco "
        "proprio"
    )
    gendered_articles = meanings(he="il lo un uno", she="la una un'")
    agreeing_adjectives = meanings(he="stesso", she="sola stessa")
    gendered_words = meanings(
        he="lui egli uomo ragazzo bambino padre papà figlio fratello marito zio nonno amico re "
        "signor signore fidanzato",
        she="lei ella donna ragazza bambina madre mamma figlia sorella moglie zia nonna amica "
        "regina signora signorina fidanzata",
    )
    pronoun_forms: ClassVar = subject_forms(
        I="io", we="noi", you="tu voi lei", he="lui", she="lei", it="esso", they="loro"
    )
    masked_pronouns: ClassVar = word_lists(
        I="io Io",
        we="noi Noi",
        you="tu Tu voi Voi",
        he="lui Lui egli",
        she="lei Lei",
        it="esso questo Questo",
        they="loro",
    )

    def is_common_word(self, word: str) -> bool:
        """With a capital, the parser takes the possessive of "Mia zia" for a name."""
        return word in ("mio", "mia", "tuo", "tua", "suo", "sua") or super().is_common_word(word)

    def readings(self, form: str) -> frozenset[Reading]:
        found = super().readings(form)
        if (
            found
            or lexicon("it").get(form, "are")[-2:] != "re"
            or not (host := _ENCLITICS.fullmatch(form))
        ):
            return found
        # A verb of one syllable doubles the clitic's consonant: "datti", never "dati".
        if len(host[1]) == 2:
            return found
        verb = re.sub(r"^(d[ai]|[fv]a|sta)[mtcl]$", r"\1i", host[1]).replace("dii", "dici")
        return frozenset(r for r in self.conjugation.readings(verb) if r.mood == "imperative")

    def _link(self, word: Word) -> str | None:
        if word.lower == "cosa" and word.dependents("det") and word.pos == "NOUN":
            return None
        return super()._link(word)

    def _number(self, word: Word) -> str | None:
        if word.pos in ("ADJ", "VERB", "AUX") and word.features.get("VerbForm") != "Inf":
            return {"o": "Sing", "a": "Sing", "i": "Plur"}.get(word.lower[-1]) or super()._number(
                word
            )
        return super()._number(word)

    def is_impersonal(self, clause: Clause) -> bool:
        """Also "si tratta", and "è chiaro che" or "sembra che" where the tree gives no subject."""
        lemmas = self._main_lemmas(clause)
        is_about = "trattare" in lemmas and "si" in self._clitics_of(clause)
        rest = [word for word in clause.after if word.pos != "ADV" and not word.is_punctuation]
        end = clause.sentence.lower_beside((clause.after or [clause.verb])[-1], 1)
        judges = "essere" in lemmas and [word.pos for word in rest] == ["ADJ"]
        seems = bool(lemmas & {"sembrare", "parere"}) and not rest
        is_set_phrase = is_about or (end == "che" and (judges or seems))
        return (is_set_phrase and (3, "Sing") in clause.agreements) or super().is_impersonal(clause)
