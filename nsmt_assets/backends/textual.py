"""What the backends that train on lines of text have in common."""

from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.backends.trainable import Prepared, Trainable, TrainingText


class TextualBackend(Trainable):
    """Each is one architecture, named as its engine is."""

    data_folder = "lines"
    seen_file = "seen.npy"
    gives_candidates = False

    @classmethod
    def architectures(cls) -> list[str]:
        return [cls.engine]

    def refusal(self, key: str, reason: str) -> tuple[str, str]:
        return key, f"{self.engine} {reason}. Leave it out of this experiment's `architectures`."

    def faults(self) -> Iterator[tuple[str | None, str]]:
        if self.request.reconstruct:
            yield self.refusal("reconstruct", "can have no reconstructor")
        if self.request.form.labels_go == "to_second_encoder":
            yield self.refusal("second_encoder", "can have no second encoder")
        if self.request.continues:
            yield self.refusal("start_from", "cannot start from another experiment's model")

    def prepare(self, text: TrainingText, folder: Path) -> Prepared:
        from nsmt_assets.backends.lines import write_lines

        return write_lines(text, self.request.language, self.request.form, folder)
