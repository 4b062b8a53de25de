import shutil
import tempfile

import pytest
from hypothesis import settings

from nsmt_assets_tests.studies import LabelledWorkspace, Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture stay in one worker."""
    for item in items:
        shared = {"built", "cluster", "compared", "labelled", "tiny_built"}.intersection(
            item.fixturenames
        )
        item.add_marker(pytest.mark.xdist_group(min(shared, default=item.path.stem)))


@pytest.fixture(scope="session", autouse=True)
def own_device_queue(tmp_path_factory):
    """So that the tests neither wait for a real training nor hold one up."""
    folder = str(tmp_path_factory.mktemp("tmp"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder)
        patch.setattr(tempfile, "tempdir", folder)
        yield


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A study that has run to the end. Tests only read it."""
    workspace = Workspace(tmp_path_factory.mktemp("built") / "étude [1]")
    workspace.create()
    workspace.ok("run", "--asset", "test_sets")
    (workspace.folder / "perfect.txt").write_text(
        workspace.ok("export", "--lang", "it", "--references").stdout
    )
    workspace.first_run = workspace.ok("run")
    return workspace


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """A study of the methods that use pronoun labels, run to the end."""
    workspace = LabelledWorkspace(tmp_path_factory.mktemp("labelled") / "study")
    workspace.create()
    workspace.ok("run", "--lang", "it")
    return workspace


@pytest.fixture
def copy(built, tmp_path):
    """The built study, moved to another folder, to change at will."""
    shutil.copytree(built.folder, tmp_path / "moved")
    return Workspace(tmp_path / "moved")


@pytest.fixture(scope="session")
def tiny_built(tmp_path_factory):
    from nsmt_assets_tests.watching import TinyWorkspace

    workspace = TinyWorkspace(tmp_path_factory.mktemp("tiny") / "study")
    workspace.create()
    workspace.ok("run")
    return workspace


@pytest.fixture
def tiny(tiny_built, tmp_path):
    """A copy of a study of one small model, run to the end, to change at will."""
    shutil.copytree(tiny_built.folder, tmp_path / "moved")
    return type(tiny_built)(tmp_path / "moved")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", only_loopback]
        )
        opened = browser.new_page(viewport={"width": 1600, "height": 1000})
        yield opened
        browser.close()
