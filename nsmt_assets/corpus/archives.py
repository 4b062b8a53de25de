"""Where Europarl and OPUS keep a corpus, and what they call its language."""

from dataclasses import dataclass

from nsmt_assets.text.languages import language_of

_EUROPARL = "https://www.statmt.org/europarl/v7"
_OPUS = "https://object.pouta.csc.fi"
_WITH_TED_CODES = ("ted2020", "neulab-tedtalks")
"""They keep TED's codes, in which Mandarin is zh_cn or zh_tw, and plain zh is Cantonese."""


@dataclass(frozen=True)
class Archive:
    url: str
    foreign_member: str
    english_member: str

    @property
    def language(self) -> str:
        """As the site writes it."""
        return self.foreign_member.rpartition(".")[2]

    def lacks(self, variant: str | None) -> bool:
        """Whether the study asks for a variant, and the archive's name does not promise one."""
        return bool(variant) and "_" not in self.language and "/OPUS-" in self.url


def locate(name: str, language: str, mirror: str | None = None) -> Archive:
    """The archive of "europarl-v7" or "opus/<Corpus>/<version>"."""
    if name == "europarl-v7":
        stem = f"europarl-v7.{language}-en"
        url = f"{(mirror or _EUROPARL).rstrip('/')}/{language}-en.tgz"
    else:
        _, corpus, version = name.split("/")
        language = "cmn" if (corpus, language) == ("Tatoeba", "zh") else language
        pair = "-".join(sorted([language, "en"]))
        stem = f"{corpus}.{pair}"
        url = f"{(mirror or _OPUS).rstrip('/')}/OPUS-{corpus}/{version}/moses/{pair}.txt.zip"
    return Archive(url, f"{stem}.{language}", f"{stem}.en")


def candidates(name: str, language: str, variant: str | None, mirror: str | None) -> list[Archive]:
    """In the order to try. OPUS writes zh, zh_cn or zh_CN, by the corpus and its version."""
    if name == "europarl-v7":
        return [locate(name, language, mirror)]
    tag = language_of(variant or language)
    tag = tag and tag.maximize()
    regional = [f"{language}_{tag.territory}"] if tag and tag.territory else []
    regional = [*map(str.lower, regional), *regional]
    if language == "zh" and name.split("/")[1].lower() in _WITH_TED_CODES:
        names = regional
    elif not variant:
        names = [language, *regional] if language == "zh" else [language]
    elif tag and tag.script == "Hant":
        # Plain zh is mostly in the simplified script.
        names = regional
    else:
        names = [*regional, language]
    return [locate(name, code, mirror) for code in names]
