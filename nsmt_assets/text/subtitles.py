"""The text of each cue of a subtitle file."""

import html
import re

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import markup, textfile
from nsmt_assets.text.kinds import FENCE, Kind
from nsmt_assets.text.unpacking import Source

MAX_BYTES = 50 * 2**20
"""A film's subtitles take 100 kB."""

_TIMES = re.compile(r"\d:\d\d\S* *-+ ?> *\d|\d *-+ ?> *\d+:\d\d")


def cues(source: Source, kind: Kind, encoding: str | None) -> list[str]:
    """Each on one line, in the file's order, without its times and its formatting."""
    if source.unpacked_size() > MAX_BYTES:
        raise NsmtError(f"{source.name} has over {MAX_BYTES:,} bytes of subtitles. Use a part.")
    text = FENCE.sub("", textfile.text_of(source, encoding)).lstrip()
    read = {Kind.SRT: _subrip, Kind.WEBVTT: _webvtt, Kind.SUBSTATION: _substation}[kind]
    found = [" ".join(cue.split()) for cue in read(text, source.name)]
    for number, cue in enumerate(found, start=1):
        if textfile.is_too_long(cue):
            raise textfile.line_too_long(source.name, number)
        # A cue whose times cannot be read would be taken for more of the one before it.
        if _TIMES.search(cue):
            raise NsmtError(
                f"{source.name}: the times after cue {number:,} cannot be read. Write them as in "
                "the other cues."
            )
    return found


def _malformed(name: object, kind: Kind, error: Exception) -> NsmtError:
    return NsmtError(f"{name} is not well-formed {kind} ({error}). Correct it, or save it again.")


def _subrip(text: str, name: object) -> list[str]:
    from pysubs2 import SSAFile

    # A number at a cue's end is taken for the next cue's, so the last cue needs one after it.
    events = SSAFile.from_string(f"{text}\n\n0\n", "srt", keep_html_tags=True)
    return [markup.TAG.sub("", re.sub(r"\\[Nh]|(?i:<br ?/?>)", " ", e.text)) for e in events]


def _webvtt(text: str, name: object) -> list[str]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    try:
        captions = webvtt.from_string(re.sub("(?i)^WEBVTT", "WEBVTT", text), strict=True)
    except (MalformedCaptionError, MalformedFileError) as error:
        raise _malformed(name, Kind.WEBVTT, error) from None
    return [html.unescape(markup.TAG.sub("", caption.raw_text)) for caption in captions]


def _substation(text: str, name: object) -> list[str]:
    from pysubs2 import Pysubs2Error, SSAFile

    try:
        events = SSAFile.from_string(text, "ass" if "v4+" in text.lower() else "ssa")
    except (Pysubs2Error, ValueError) as error:
        raise _malformed(name, Kind.SUBSTATION, error) from None
    return [event.plaintext for event in events if event.is_text]
