import os
import shutil
from pathlib import Path
from unittest import mock

# Tests run side by side, one per core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from rbmcourse import kit

kit.put_scripts_on_path()
kit.skip_slow_import()


def pytest_addoption(parser):
    parser.addoption(
        "--rewrite-golden", action="store_true", help="write tests/grading/golden anew"
    )


def pytest_collection_modifyitems(items):
    for item in items:
        if {"chromium", "engine"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _own_environment():
    """A test's changes to the environment variables end with the test.

    A Dask cluster, for example, leaves MALLOC_TRIM_THRESHOLD_ set. With it, a lesson
    that a later test runs takes nearly twice as long.
    """
    with mock.patch.dict(os.environ):
        yield


def unavailable(reason):
    """Skip, except where .ci/run has installed everything and a skip would hide a
    fault.
    """
    (pytest.fail if os.environ.get("RBMCOURSE_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def require():
    return lambda present, reason: present or unavailable(reason)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("RBMLIB_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("RBMLIB_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder)


@pytest.fixture
def course(tmp_path):
    from support import allow_no_isolation

    root = tmp_path / "my course é"
    from rbmcourse.authoring.making import make_course

    make_course(root)
    return allow_no_isolation(root)


@pytest.fixture(scope="session")
def _small_course(tmp_path_factory):
    from small_course import make_small_course

    return make_small_course(tmp_path_factory.mktemp("small") / "course")


@pytest.fixture
def small_course(_small_course, tmp_path):
    """A course whose hw1_ridge is cut down to a few questions, which grades in about a
    second.
    """
    return Path(shutil.copytree(_small_course, tmp_path / "my course é"))


@pytest.fixture
def no_kernel(monkeypatch):
    """For tests of what is done with results.

    No code is run: all is right but the answers in WRONG.
    """
    from rbmcourse.grading.run import notebooks
    from small_course import pretend_to_run

    monkeypatch.setattr(notebooks, "execute", pretend_to_run)


@pytest.fixture(scope="session")
def chromium(require):
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    require(path, "no Chromium on PATH")
    return path


@pytest.fixture
def page(chromium):
    from browser import open_page

    with open_page(chromium) as page:
        yield page


@pytest.fixture(params=["Firefox", "WebKit"])
def engine(request, require):
    """A class that starts that browser, given a folder for its profile."""
    import engines

    kind = getattr(engines, request.param)
    require(kind.is_installed(), f"{request.param} is not installed")
    return kind
