import pytest

from nsmt_assets_tests.pipeline.building import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    return Bench(tmp_path, monkeypatch)
