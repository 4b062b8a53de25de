import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.launch.cuda_build import Build, misfit
from nsmt_assets.pipeline.launch.devices import free_device
from nsmt_assets.pipeline.study.machine import Compute

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
CUDA_12_6 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]
TOO_OLD = "The NVIDIA driver on your system is too old (found version 12020)."


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (Build("13.0", CUDA_13, [("Tesla V100", 70)], None), ["V100", "7.0", "12.6 build"]),
        (Build("12.6", CUDA_12_6, [("RTX 5090", 120)], None), ["RTX 5090", "later CUDA"]),
        (Build("13.0", [], [], TOO_OLD), ["driver is too old", "12.6 build"]),
    ],
)
def test_a_card_or_driver_that_does_not_fit_is_named_with_the_mend(build, words):
    assert all(word in misfit(build) for word in words)


def test_no_work_is_given_to_a_card_that_does_not_fit(monkeypatch):
    probed = Build("13.0", CUDA_13, [("Tesla V100", 70)], None)
    monkeypatch.setattr("nsmt_assets.pipeline.launch.cuda_build._probed", lambda: probed)
    monkeypatch.setattr("torch.version.cuda", "13.0")
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    with pytest.raises(NsmtError, match="cannot use the Tesla V100"):
        free_device(Compute())
    assert free_device(Compute(device="cpu")).name == "cpu"


def test_a_card_runs_code_for_an_earlier_one_of_its_generation():
    assert misfit(Build("13.0", CUDA_13, [("L40", 89), ("H100", 90)], None)) is None
    assert misfit(Build("12.6", CUDA_12_6, [("Tesla V100", 70)], None)) is None
