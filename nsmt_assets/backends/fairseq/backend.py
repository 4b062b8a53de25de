"""fairseq as a backend. It takes the native backend's settings and numbers."""

from collections.abc import Iterator

from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.progress import Report


class FairseqBackend(NativeBackend):
    engine = "fairseq"
    logs_through_pipes = True
    share_of_peak = 0.3

    def faults(self) -> Iterator[tuple[str | None, str]]:
        request = self.request
        if request.processes > 1:
            yield None, "fairseq trains on one device here. Use `engine: torch` for several."
        for key in [*self._needing_attention, *(["start_from"] if request.continues else [])]:
            yield key, "only the torch engine has this. Set `engine: torch`."
        if self.training.get("optimiser") == "muon" or request.size == "quick":
            yield None, "fairseq has neither Muon nor the size `quick`. Set `engine: torch`."
        if not ARCHITECTURES[request.architecture].like_fairseq:
            fix = "Name the others under `architectures`."
            yield None, f"fairseq has no {request.architecture}. {fix}"
        yield from super().faults()

    def why_no_start(self) -> str:
        return "is trained by fairseq, and only the torch engine's models can be taken up."

    def fetch(self, report: Report, latest: bool = False) -> str:
        from nsmt_assets.backends.fairseq import overlay

        overlay.locate(report)
        return f"fairseq {overlay.VERSION}"
