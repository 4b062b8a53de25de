"""A test set's files, each of which may be plain lines or in WMT's markup."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.text import unpacking, wmt
from nsmt_assets.text.fields import Choice, Role
from nsmt_assets.text.kinds import Kind, kind_of
from nsmt_assets.text.texts import each_text


def _read(
    path: Path, encoding: str | None, choice: Choice
) -> tuple[list[str], list[wmt.Segment] | None]:
    """Kept while the file rests, since one file holds a whole campaign's systems."""
    state = path.stat() if path.is_file() else None
    return _read_once(path, encoding, choice, state and (state.st_mtime_ns, state.st_ctime_ns))


@lru_cache(maxsize=8)
def _read_once(
    path: Path, encoding: str | None, choice: Choice, state: object
) -> tuple[list[str], list[wmt.Segment] | None]:
    lines = list(each_text(path, encoding, choice))
    found = wmt.segments("\n".join(lines), path)
    return [] if found else lines, found


def campaign_in(source: Path, encoding: str | None) -> wmt.Campaign | None:
    """None for a source of any other kind."""
    with unpacking.opened(source) as opened:
        if kind_of(opened, encoding) is not Kind.WMT:
            return None
    found = _read(source, encoding, Choice(Role.OUTPUT))[1]
    return wmt.campaign_of(found, source) if found else None


def scored_lines(lines: Sequence[str], campaign: wmt.Campaign | None) -> list[str]:
    """A file with a line for every segment loses those that the campaign does not score."""
    if campaign and len(lines) == len(campaign.all_keys):
        by_key = dict(zip(campaign.all_keys, lines, strict=True))
        return [by_key[key] for key in campaign.keys]
    return list(lines)


def translations(
    found: Sequence[wmt.Segment], name: object, role: str, campaign: wmt.Campaign | None
) -> dict[str, list[str]]:
    """Each author's "ref" or "hyp". A reference may be given as an output, and the reverse."""
    own = [s for s in found if s.role == role] or [s for s in found if s.role != "src"] or found
    return {
        # Segments go by their ids, since a system may return the documents in another order.
        author: [by_key.get(key, "") for key in campaign.keys]
        if campaign and by_key.keys() & set(campaign.keys)
        else scored_lines(list(by_key.values()), campaign)
        for author, by_key in wmt.by_author(own, name).items()
    }


def translation_in(
    path: Path,
    encoding: str | None,
    role: str,
    campaign: wmt.Campaign | None,
    author: str | None = None,
    field: str | None = None,
) -> list[str]:
    """A "ref" or a "hyp", with a line for each of the campaign's segments if there is one."""
    lines, found = _read(path, encoding, Choice(Role(role), field))
    if not found:
        return scored_lines(lines, campaign)
    texts = {n or "output": own for n, own in translations(found, path, role, campaign).items()}
    if author is None and len(texts) > 1:
        raise NsmtError(f"{path} holds {len(texts)} translations. Give it as a `wmt` test set.")
    if author and author not in texts:
        raise NsmtError(f"{path}: {unknown('system', author, texts)}")
    return texts[author or min(texts)]
