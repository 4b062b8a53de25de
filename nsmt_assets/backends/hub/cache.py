"""The Hub's models in NSMT_CACHE. This is the only module that asks the Hub for one.

A commit is a folder of plain files, so that any way of copying the cache keeps it whole. It gets
its name by a rename, so it is complete if it exists. Hugging Face's own cache is only read.
"""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.backends.hub import layout
from nsmt_assets.errors import NsmtError, is_a_full_disk
from nsmt_assets.files import written_aside
from nsmt_assets.progress import Report

_SECONDS_TO_ANSWER = 20
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str

    @property
    def _own(self) -> Path:
        return locations.cache() / "models" / self.name.replace("/", "--")

    @property
    def _ordinary(self) -> Path:
        """Its folder in Hugging Face's own cache."""
        from huggingface_hub.constants import HF_HUB_CACHE

        return Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}")

    @property
    def _note(self) -> Path:
        return self._own / "refs" / quote(self.revision, safe="")

    @property
    def _is_pinned(self) -> bool:
        return bool(re.fullmatch("[0-9a-f]{40}", self.revision))

    @property
    def commit(self) -> str | None:
        """What the revision stands for, as a cache last heard."""
        if self._is_pinned:
            return self.revision
        notes = (self._note, self._ordinary / "refs" / self.revision)
        return next((note.read_text().strip() for note in notes if note.is_file()), None)

    @property
    def folder(self) -> Path | None:
        """Where all of the commit's files lie, if they have been fetched."""
        if not (commit := self.commit):
            return None
        return self._own / commit if (self._own / commit).is_dir() else self._snapshot(commit)

    def _snapshot(self, commit: str) -> Path | None:
        """Other programs share that cache, and may have fetched only a part of the model."""
        folder, generation = self._ordinary / "snapshots" / commit, "generation_config.json"
        weights = layout.weights_in(folder)
        if not (weights and all(path.is_file() for path in weights)):
            return None
        known_to_lack = self._ordinary / ".no_exist" / commit / generation
        has_settings = (folder / generation).is_file() or known_to_lack.is_file()
        is_adapter = (folder / layout.ADAPTER_CONFIG).is_file()
        return folder if layout.has_tokeniser(folder) and (has_settings or is_adapter) else None

    def fetch(self, report: Report, latest: bool) -> None:
        """Get what is lacking. With `latest`, put the revision's newest commit in NSMT_CACHE."""
        if self.folder and not latest:
            return
        commit = self.commit
        if not commit or (latest and not self._is_pinned):
            commit = self._newest(report)
        self._own.mkdir(parents=True, exist_ok=True)
        with FileLock(self._own / "lock"):
            if not (self._own / commit).is_dir():
                self._store(commit, report)
            if not self._is_pinned:
                with written_aside(self._note) as aside:
                    aside.write_text(commit)

    def _newest(self, report: Report) -> str:
        try:
            return self._listing(self.revision)[0]
        except NsmtError:
            if not (self.folder and self.commit):
                raise
            report(f"The Hub gave no answer for {self.name}, so it stays at {self.commit}.")
            return self.commit

    def _listing(self, revision: str) -> tuple[str, list[str]]:
        """Ask the Hub for a revision's commit and files."""
        from huggingface_hub import model_info

        about = self._asked(
            lambda: model_info(self.name, revision=revision, timeout=_SECONDS_TO_ANSWER)
        )
        return str(about.sha), [file.rfilename for file in about.siblings or ()]

    def _store(self, commit: str, report: Report) -> None:
        aside = self._own / f"{commit}.part"
        aside.mkdir(exist_ok=True)
        if snapshot := self._snapshot(commit):
            for name in layout.files_in(snapshot):
                _link_or_copy(snapshot / name, aside / name)
        else:
            self._download(commit, aside, report)
        # The client's notes on the download are of no more use.
        shutil.rmtree(aside / ".cache", ignore_errors=True)
        aside.rename(self._own / commit)

    def _download(self, commit: str, folder: Path, report: Report) -> None:
        from huggingface_hub import hf_hub_download

        def download(name: str) -> None:
            self._asked(lambda: hf_hub_download(self.name, name, revision=commit, local_dir=folder))

        _, names = self._listing(commit)
        report(f"downloading {self.name} into {self._own}")
        for name in layout.small_files(names):
            download(name)
        if not (weights := layout.weight_files(folder, names)):
            raise NsmtError(
                f"The Hugging Face model {self.name} has no weights for transformers, such as "
                "model.safetensors or pytorch_model.bin. Choose a repository that has."
            )
        for name in weights:
            download(name)

    def _asked(self, request: Callable[[], _Answer]) -> _Answer:
        try:
            return request()
        except Exception as error:  # The Hub's and its HTTP client's errors share no base class.
            if is_a_full_disk(error):
                raise
            cause = f"{type(error).__name__}: {str(error).strip()}".splitlines()[0]
            raise NsmtError(
                f"The Hugging Face model {self.name} is no folder, is not in {locations.cache()}, "
                f"and could not be fetched ({cause}). Check its name and revision, and HF_TOKEN if "
                "it is gated. With no network here, run `nsmt fetch STUDY` where there is one, and "
                "copy NSMT_CACHE."
            ) from None


def _link_or_copy(source: Path, target: Path) -> None:
    """A hard link takes no space, but cannot lead to another disk."""
    target.parent.mkdir(exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)
