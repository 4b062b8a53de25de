"""The commands that need no study: detect and score."""

import json
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nsmt_assets.cli.options import PATH, as_code, encoding_option, read_input, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.results import formats
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.text.textfile import same_length, without_blank_end

_SHOWN = {
    "": ["bleu", "chrf", "stm"],
    "sites": ["restored", "correct", "undetermined", "wrong", "missing", "restructured"],
    "dropped objects": ["object_correct", "object_undetermined", "object_missing"],
    "the thesis's rates": ["thesis_missing", "thesis_wrong"],
    "he or she sentences": [
        "he",
        "she",
        "it",
        "you",
        "they",
        "passive",
        "other",
        "she_of_gendered",
        "cued_accuracy",
    ],
}


def _parser_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in [
        encoding_option,
        click.option("--parser-command", help="A command that reads text and prints CoNLL-U."),
        click.option("--parser", help="A spaCy pipeline's name or folder."),
        click.option(
            "--lang",
            "--language",
            "language",
            required=True,
            help="it, es, el, fi, zh, ja or ko; any other is unvalidated.",
        ),
    ]:
        command = option(command)
    return command


def _warn_unvalidated(results: list[dict[str, Any]], language: str) -> None:
    if results and not results[0]["validated"]:
        say(f"Warning: '{language}' has no rules of its own. The generic rule is unvalidated.")


@click.command()
@click.argument("file", type=PATH, default="-")
@_parser_options
@click.option(
    "--conllu", is_flag=True, help="FILE holds gold trees. Assumed for a name with .conllu."
)
@click.option("--docs", type=PATH, help="Each line's document, so that earlier lines are read too.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each line of input.")
def detect(
    file: Path,
    language: str,
    parser: str | None,
    parser_command: str | None,
    encoding: str | None,
    conllu: bool,
    docs: Path | None,
    as_json: bool,
) -> None:
    """Find each finite clause of FILE, and its kind of subject."""
    from nsmt_assets import api
    from nsmt_assets.parsing.treebank import read_conllu

    lines, trees = read_input(file, encoding), None
    if conllu or ".conllu" in file.suffixes:
        trees = "\n".join(lines)
        lines = [sentence.text for sentence in read_conllu(trees, file)]
    documents = None
    if docs:
        named = read_input(docs, encoding)
        # Blank lines at the end of either file need no partner in the other.
        kept = max(len(without_blank_end(lines)), len(without_blank_end(named)))
        named = same_length((file, lines[:kept]), (docs, named))
        documents = [name.strip() or None for name in named] + [None] * (len(lines) - len(named))
    results = api.detect(
        lines,
        language,
        documents=documents,
        parser=parser,
        parser_command=parser_command,
        conllu=trees,
    )
    _warn_unvalidated(results, language)
    for number, result in enumerate(results, start=1):
        if as_json:
            click.echo(json.dumps(result))
            continue
        click.echo(f"{number}: {formats.printable(result['text'])}")
        for clause in result["clauses"]:
            readings = (
                " or ".join(f"{person} {count}" for person, count in clause["readings"])
                or "unknown"
            )
            verb = formats.printable(result["text"][clause["start"] : clause["end"]])
            click.echo(
                f"    {verb:<16} "
                f"{click.style(clause['subject'].ljust(11), bold=clause['subject'] == 'null')} "
                f"{readings}"
            )
    if not as_json:
        kinds = [clause["subject"] for result in results for clause in result["clauses"]]
        click.echo(f"\n{kinds.count('null'):,} null subjects in {len(kinds):,} finite clauses")


@click.command()
@_parser_options
@click.option("--src", type=PATH, required=True, help="The source, one sentence a line.")
@click.option("--ref", "refs", type=PATH, multiple=True, help="An English reference. Repeats.")
@click.option(
    "--hyp", "hyps", type=PATH, required=True, multiple=True, help="A system's output. Repeats."
)
@click.option(
    "--docs", type=PATH, help="Each line's document, so that intervals resample documents."
)
@click.option("--conllu", type=PATH, help="Gold trees of the source, in place of the parser.")
@click.option("--lowercase", is_flag=True, help="Ignore case in BLEU and chrF.")
@click.option(
    "--no-cache", is_flag=True, help="Keep no analysis of the test set in the cache folder."
)
@click.option("--json", "as_json", is_flag=True, help="Print a list, one object for each --hyp.")
@click.option(
    "--sites", "sites_file", type=PATH, help="Write each site's verdict here, as JSON lines."
)
@click.option("--html", type=PATH, help="Write a report here.")
def score(
    language: str,
    parser: str | None,
    parser_command: str | None,
    encoding: str | None,
    src: Path,
    refs: tuple[Path, ...],
    hyps: tuple[Path, ...],
    docs: Path | None,
    conllu: Path | None,
    lowercase: bool,
    no_cache: bool,
    as_json: bool,
    sites_file: Path | None,
    html: Path | None,
) -> None:
    """Score any system's translations into English."""
    from nsmt_assets import api

    inputs = {path.resolve() for path in (src, *refs, *hyps, docs, conllu) if path}
    for path in filter(None, (sites_file, html)):
        if path.resolve() in inputs:
            raise NsmtError(f"{path} is an input, and would be overwritten. Choose another name.")
    sources = without_blank_end(given := read_input(src, encoding))
    texts = {
        path: read_input(path, encoding)
        for path in dict.fromkeys([*refs, *hyps, *filter(None, [docs])])
    }
    # Blank lines at the source's end are sentences only if another file has text there.
    sources = given[
        : max(len(sources), *(len(without_blank_end(lines)) for lines in texts.values()))
    ]
    texts = {
        path: [
            unicodedata.normalize("NFC", line)
            for line in same_length((src, sources), (path, lines))
        ]
        for path, lines in texts.items()
    }
    _check_inputs(src, sources, refs[0] if refs else None, texts, hyps, lowercase)
    names = [
        str(path) + f" ({hyps[:at].count(path) + 1})" * (path in hyps[:at])
        for at, path in enumerate(hyps)
    ]
    outputs = {name: texts[path] for name, path in zip(names, hyps, strict=True)}
    results = api.score(
        sources,
        [texts[path] for path in refs] or None,
        outputs,
        language,
        documents=[line.strip() or None for line in texts[docs]] if docs else None,
        lowercase=lowercase,
        cache=not no_cache,
        parser=parser,
        parser_command=parser_command,
        conllu="\n".join(read_input(conllu, encoding)) if conllu else None,
    )
    _warn_unvalidated(results, language)
    if html:
        from nsmt_assets.results.report import score_report

        _write(
            html,
            score_report(
                results,
                as_code(language),
                sources,
                texts[refs[0]] if refs else [""] * len(sources),
                outputs,
            ),
        )
    sites = [
        {"hyp": result["hyp"], **site} for result in results for site in result.pop("site_verdicts")
    ]
    if sites_file:
        _write(
            sites_file,
            "".join(
                json.dumps(site) + "\n"
                for site in sorted(sites, key=lambda site: (site["line"], site["verb_start"]))
            ),
        )
    for result in results:
        for flag, what in (("commentary", "look like commentary"), ("hedged", "hedge with he/she")):
            if lines := result["flagged_lines"][flag]:
                say(
                    f"Warning: {len(lines):,} line(s) of {result['hyp']} {what}, the first at "
                    f"line {lines[0]:,}."
                )
    click.echo(json.dumps(results, indent=1) if as_json else _readable(results, as_code(language)))


def _write(path: Path, text: str) -> None:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        with click.open_file(path, "w", encoding="utf-8") as stream:
            stream.write(text)
    else:
        with written_aside(path) as aside:
            aside.write_text(text, encoding="utf-8")


def _check_inputs(
    src: Path,
    sources: list[str],
    ref: Path | None,
    texts: dict[Path, list[str]],
    hyps: tuple[Path, ...],
    lowercase: bool,
) -> None:
    """Point out what would give a wrong number without any error."""
    from nsmt_assets.corpus.clean import drifting_lines
    from nsmt_assets.corpus.read import looks_swapped, pairs_frame
    from nsmt_assets.text.moses import is_lowercased, is_tokenised

    if ref and looks_swapped(sources, texts[ref]):
        raise NsmtError(f"{src} looks English and {ref} does not. Swap --src and --ref.")
    for path in dict.fromkeys(filter(None, [ref, *hyps])):
        if lines := drifting_lines(
            pairs_frame(range(1, len(sources) + 1), {"foreign": sources, "english": texts[path]})
        ):
            say(
                f"Warning: {path} may be out of step with {src}: their lengths stop fitting at "
                f"line {lines[0]:,}."
            )
        if is_tokenised(texts[path]):
            say(f"Warning: {path} looks tokenised. BLEU is comparable only on detokenised text.")
        if ref and not lowercase and is_lowercased(texts[path]) != is_lowercased(texts[ref]):
            say(f"Warning: only one of {path} and {ref} is lower-cased. Consider --lowercase.")


def _matching_the_reference(results: list[dict[str, Any]]) -> str:
    shares = "".join(
        f"  {formats.printable(r['hyp'])}: "
        f"{formats.with_interval('correct', r['correct'], *r['intervals']['correct'])}\n"
        for r in results
    )
    return (
        f"These verbs admit any subject, so none is wrong. Restored as in the reference:\n{shares}"
    )


def _readable(results: list[dict[str, Any]], language: str) -> str:
    first, rows = results[0], []
    for heading, metrics in _SHOWN.items():
        present = [
            metric for metric in metrics if any(result[metric] is not None for result in results)
        ]
        if present and heading:
            count = (
                first["n"].get(metrics[0])
                if metrics[0] in ("restored", "object_correct", "he")
                else None
            )
            rows.append([f"{count:,} {heading}" if count else heading])
        for metric in present:
            cells = (
                formats.with_interval(metric, r[metric], *r["intervals"].get(metric, (None, None)))
                for r in results
            )
            rows.append(["  " * bool(heading) + metric, *cells])
    slices = sorted(
        {s["slice"] for s in first["slices"] if s["slice"].startswith("agreement=")},
        key=lambda name: (name[-2:] != "sg", name),
    )
    rows += [["correct, by person"]] * bool(slices)
    for name in slices:
        found = [
            next(s for s in r["slices"] if (s["metric"], s["slice"]) == ("correct", name))
            for r in results
        ]
        rows.append(
            [
                f"  {name.partition('=')[2]} (n={found[0]['n']:,})",
                *(
                    formats.with_interval("correct", s["value"], s["ci_low"], s["ci_high"])
                    for s in found
                ),
            ]
        )
    header = ["", *(result["hyp"] for result in results)]
    parts = [formats.as_table(header, [row + [""] * (len(header) - len(row)) for row in rows])]
    if first["sites"] and not rules_for(language).verbs_agree:
        parts.insert(0, _matching_the_reference(results))
    if not first["sites"]:
        parts.append("The source drops no subject, so there are no verdicts.\n")
    tests = [
        [
            r["hyp"],
            c["against"],
            c["metric"],
            formats.with_interval(c["metric"], c["difference"], c["ci_low"], c["ci_high"]),
            c["p_holm"],
        ]
        for r in results
        for c in r["comparisons"]
    ]
    if tests:
        parts.append(
            formats.as_table(["system", "minus", "metric", "difference", "p (Holm)"], tests)
        )
    notes = (
        f"{first['sentences']:,} sentences; brackets hold 95% intervals, resampling "
        f"{first['resampled']}s."
    )
    return "\n".join(
        [
            *parts,
            notes,
            *(
                f"{name}: {first['signatures'][name]}"
                for name in ("restored", "bleu", "chrf")
                if name in first["signatures"]
            ),
        ]
    )
