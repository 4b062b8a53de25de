"""Spanish."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import meanings, subject_forms, word_lists, words
from nsmt_assets.subjects.languages.romance import RomanceRules
from nsmt_assets.subjects.morphology import Conjugation, Paradigm, Reading, lexicon

_VERB, _AR, _OTHER = "[aeií]r(se)?", "ar(se)?", "[eií]r(se)?"
_PARADIGMS = [
    Paradigm("an", _AR, "o:1s as:2s a:3s,2s! an:3p"),
    Paradigm("en", _AR, "e:1s?,3s?,3s! es:2s?,2s! en:3p?,3p!"),
    Paradigm("emos", _AR, "é:1s emos:1p?,1p! éis:2p?,2p!"),
    Paradigm(
        "aron",
        _VERB,
        "amos:1p áis:2p ad:2p! aste:2s ó:3s asteis:2p aron:3p "
        "aba:1s,3s abas:2s ábamos:1p abais:2p aban:3p ara:1s,3s aras:2s áramos:1p aran:3p "
        "ase:1s,3s ases:2s ásemos:1p asen:3p",
    ),
    Paradigm("en", _OTHER, "es:2s e:3s,2s! en:3p"),
    Paradigm("an", _OTHER, "o:1s a:1s?,3s?,3s! as:2s?,2s! an:3p?,3p!"),
    Paradigm("áis", _OTHER, "amos:1p?,1p! áis:2p?,2p!"),
    Paradigm(
        "íamos",
        _OTHER,
        "emos:1p imos:1p ímos:1p éis:2p ís:2p ed:2p! id:2p! í:1s "
        "ía:1s,3s ías:2s íamos:1p íais:2p ían:3p",
    ),
    # The forms of "vos" are stressed on the ending, so they keep the infinitive's stem.
    Paradigm("aron", _AR, "ás:2s á:2s!"),
    Paradigm("íamos", "er(se)?", "és:2s é:2s!"),
    Paradigm("íamos", "[ií]r(se)?", "ís:2s í:2s!"),
    Paradigm("isteis", _VERB, "iste:2s imos:1p isteis:2p"),
    Paradigm(
        "ieron", _VERB, "ió:3s ieron:3p iera:1s,3s ieras:2s iéramos:1p ieran:3p iese:1s,3s iesen:3p"
    ),
    Paradigm("yeron", _VERB, "yó:3s yeron:3p yera:1s,3s yeran:3p íste:2s"),
    Paradigm("jeron", _VERB, "je:1s jo:3s jeron:3p jera:1s,3s jeras:2s jeran:3p"),
    Paradigm("inieron", _VERB, "ine:1s ino:3s"),
    Paradigm("uvieron", _VERB, "uve:1s uvo:3s"),
    Paradigm("usieron", _VERB, "use:1s uso:3s"),
    Paradigm(
        "rá",
        _VERB,
        "ré:1s rás:2s rá:3s remos:1p réis:2p rán:3p ría:1s,3s rías:2s ríamos:1p ríais:2p rían:3p",
    ),
]
_IRREGULAR = {
    "ser": "sos:2s "
    "soy:1s eres:2s es:3s somos:1p sois:2p son:3p era:1s,3s eras:2s éramos:1p erais:2p "
    "eran:3p fui:1s fuiste:2s fue:3s fué:3s fuimos:1p fuisteis:2p fueron:3p fueras:2s fueran:3p "
    "fuera:1s,3s fuese:1s,3s fuésemos:1p fuéramos:1p",
    "ir": "voy:1s vas:2s va:3s vamos:1p,1p! vais:2p van:3p iba:1s,3s ibas:2s íbamos:1p ibais:2p "
    "iban:3p vete:2s! vámonos:1p!",
    "estar": "estoy:1s estás:2s está:3s están:3p esté:1s?,3s?,3s! estés:2s?,2s! estén:3p?",
    "haber": "he:1s has:2s ha:3s hay:3s hemos:1p han:3p hube:1s hubo:3s",
    "dar": "doy:1s dais:2p di:1s dé:1s?,3s?,3s!",
    "saber": "sé:1s supe:1s supo:3s",
    "ver": "vi:1s veis:2p ven:3p,2s!",
    "poder": "pude:1s pudo:3s",
    "querer": "quise:1s quiso:3s",
    "hacer": "hice:1s hizo:3s haz:2s!",
    "venir": "vine:1s",
    "tener": "ten:2s!",
    "poner": "pon:2s!",
}
_ENCLITICS = re.compile(r"(.{2,}?)(?:me|te|se|nos|os|l[oae]s?|(?:me|te|se|nos)l[oa]s?)")
_UNACCENTED = str.maketrans("áéíóú", "aeiou")


class Spanish(RomanceRules):
    language = "es"
    conjugation = Conjugation("es", _PARADIGMS, _IRREGULAR)
    that, impersonal_clitic = "que", "se"
    openers = meanings(
        and_="y e ni",
        but="pero sino",
        or_="o u",
        that="que",
        because="porque pues",
        if_="si",
        when="cuando mientras",
        although="aunque",
        as_="como según",
        what="qué quién quiénes cuál cuáles cómo dónde adónde cuándo cuánto cuánta cuántos "
        "cuántas donde",
        which="quien quienes cual cuales cuyo cuya cuyos cuyas",
    )
    pronouns: ClassVar = {
        "yo": (1, "Sing"),
        **dict.fromkeys(words("tú vos"), (2, "Sing")),
        **dict.fromkeys(words("nosotros nosotras"), (1, "Plur")),
        **dict.fromkeys(words("vosotros vosotras"), (2, "Plur")),
        **dict.fromkeys(words("él ella ello usted ud. vd."), (3, "Sing")),
        **dict.fromkeys(words("ellos ellas ustedes uds."), (3, "Plur")),
    }
    clitics = words("me te se nos os lo la los las le les")
    object_clitics = words("lo la los las")
    negations = words("no nunca jamás tampoco")
    never_verbs = words(
        "para sobre entre nada una unas cerca hacia ante tarde casi más sin este estas esta "
        "gracias mientras antes durante mediante debajo encima sí así aquí allí ahí"
    )
    articles = words("el la los las lo un una unos unas mi mis tu tus su sus")
    auxiliaries = words("haber ser estar poder deber ir tener soler seguir querer")
    copulas = words("ser estar parecer resultar")
    weather_verbs = words("llover nevar granizar")
    impersonal_verbs = weather_verbs | words("tronar amanecer anochecer")
    impersonal_phrases = frozenset(
        [
            ("hacer", w)
            for w in words(
                "calor frío sol viento fresco tiempo años días meses semanas horas minutos año "
                "mes semana poco mucho"
            )
        ]
        + [("ser", w) for w in words("tarde temprano hora medianoche mediodía")]
    )
    statives = words(
        "ser estar haber tener poder deber querer saber parecer conocer gustar vivir creer ir "
        "necesitar"
    )
    linking = words("sentir quedar poner volver ver lucir permanecer seguir encontrar")
    becoming = words("convertir transformar hacer")
    epicenes = words(
        "persona víctima estrella genio monstruo ángel miembro individuo ser bebé celebridad "
        "autoridad figura personaje"
    )
    invariables = words(
        "idiota entusiasta hipócrita atleta poeta colega belga mucho demasiado tanto poco algo "
        "modelo testigo piloto"
    )
    gendered_articles = meanings(he="el un uno buen", she="la una")
    agreeing_adjectives = meanings(he="solo mismo dormido", she="sola misma dormida")
    gendered_words = meanings(
        he="él hombre chico niño muchacho padre papá hijo hermano marido esposo tío abuelo amigo "
        "rey señor novio",
        she="ella mujer chica niña muchacha madre mamá hija hermana esposa tía abuela amiga "
        "reina señora señorita novia",
    )
    pronoun_forms: ClassVar = subject_forms(
        I="yo",
        we="nosotros",
        you="tú vosotros usted ustedes",
        he="él",
        she="ella",
        it="eso",
        they="ellos",
    )
    masked_pronouns: ClassVar = word_lists(
        I="yo Yo",
        we="nosotros Nosotros",
        you="tú Tú usted ustedes",
        he="él Él",
        she="ella Ella",
        it="eso Eso esto Esto",
        they="ellos ellas",
    )
    feminine_forms: ClassVar = {"nosotros": "nosotras", "vosotros": "vosotras", "ellos": "ellas"}

    def readings(self, form: str) -> frozenset[Reading]:
        found = super().readings(form)
        if found or form in self.never_verbs or not (host := _ENCLITICS.fullmatch(form)):
            return found
        verb = host[1].translate(_UNACCENTED)
        # An enclitic adds a written accent to all but the shortest verbs.
        if verb == host[1] and (len(verb) > 3 or form in lexicon("es")):
            return found
        verb = {"di": "dice"}.get(verb, verb + ("s" if verb.endswith("mo") else ""))
        return frozenset(r for r in self.conjugation.readings(verb) if r.mood == "imperative")

    def is_impersonal(self, clause: Clause) -> bool:
        """Also "hay" in all its tenses, and "se trata de"."""
        lemmas, following = self._main_lemmas(clause), {w.lower for w in clause.after[:3]}
        exists = "haber" in lemmas and not any(map(_is_participle, clause.after[:2]))
        is_about = (
            "tratar" in lemmas and "se" in self._clitics_of(clause) and following & {"de", "del"}
        )
        is_set_phrase = bool(exists or is_about) and (3, "Sing") in clause.agreements
        return is_set_phrase or super().is_impersonal(clause)


def _is_participle(word: Word) -> bool:
    return word.lower != "habido" and (
        word.features.get("VerbForm") == "Part" or word.lower.endswith(("ado", "ido"))
    )
