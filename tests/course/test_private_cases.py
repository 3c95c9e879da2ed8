"""A course's own cases, as a curious student and a careless teacher would try them."""

import hashlib
import io
import re
import shutil
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

import nbformat
import numpy as np
import pytest

from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.authoring.making import make_next_year
from rbmcourse.authoring.release import release
from rbmcourse.authoring.supplying import workspace_at
from rbmcourse.authoring.updating import update_course
from rbmcourse.course_folder import own_cases
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.project import cases, my_case, pool, reveal
from rbmcourse.project.cases import Trap
from rbmcourse.project.for_markers import evidence
from rbmcourse.project.private import make_private, pool_file
from support import cell

ADA = "ada@example.org"
PROJECT = "assignments/hw4_project/hw4_project.ipynb"


def handed_out(root, **options):
    """What the teacher is told, and the handout's files."""
    said = write_handout(root / "handout.zip", root, **options)
    with zipfile.ZipFile(root / "handout.zip") as archive:
        return "\n".join(said), {n: archive.read(n) for n in archive.namelist()}


def pool_in(files):
    return next(
        (data for name, data in files.items() if name.endswith(pool.FILE)), None
    )


def test_students_get_the_case_that_the_key_is_for(tmp_path, monkeypatch):
    (tmp_path / pool.FILE).write_bytes(pool_file("a seed"))
    monkeypatch.chdir(tmp_path)
    for address in (f"student{n}@example.org" for n in range(20)):
        theirs, (ours, _, clean) = my_case(address), make_private(address, "a seed")
        for name in ("X", "y", "groups", "names", "story"):
            assert np.array_equal(getattr(theirs, name), getattr(ours, name))
        assert np.allclose(theirs.X[:, 24:], clean[:, 24:]) and len(theirs.y) == 200
        assert set(np.bincount(theirs.groups)) in ({1}, {5})
        assert not np.array_equal(theirs.y, cases.make(address)[0].y)
    assert "planted" not in reveal(ADA, np.zeros(27), 1, 1).data
    # A running course's students answer these very data, so they must never change.
    numbers = np.rint(100 * np.c_[my_case(ADA).X, my_case(ADA).y]).astype("<i8")
    assert hashlib.sha256(numbers.tobytes()).hexdigest()[:12] == "b5bdc076f109"


def test_a_course_gives_data_only_and_always_the_same(course, tmp_path):
    assert pool_in(handed_out(course, last_week=2)[1]) is None
    said, files = handed_out(course)
    data = pool_in(files)
    assert len(data) < 3_000_000 and "public cases" not in said
    assert set(np.load(io.BytesIO(data))) == {"X", "y", "groups", "names", "stories"}
    secrets = [(course / "course/private_seed.txt").read_bytes()]
    secrets.append(own_cases.given(load_course(course))[0].encode())
    assert not any(secret in each for secret in secrets for each in files.values())
    texts = [name for name in files if name.endswith((".ipynb", ".md"))]
    assert not [name for name in texts if re.search(rb"reveal[(`,]", files[name])]

    _, for_colab = handed_out(course, for_colab=True)
    (wheel,) = (each for name, each in for_colab.items() if name.endswith(".whl"))
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        assert pool_in({n: archive.read(n) for n in archive.namelist()}) == data
    make_next_year(tmp_path / "next", course)
    assert pool_in(handed_out(tmp_path / "next")[1]) not in (None, data)
    (course / "course/private_seed.txt").unlink()
    with pytest.raises(CourseError, match="Put it back"):
        handed_out(course)


@pytest.mark.slow
def test_a_running_course_of_3757c4d_keeps_its_cases(tmp_path, monkeypatch):
    """The zip has the project's part of a course folder, and of a student's workspace."""
    shutil.unpack_archive(Path(__file__).parent / "data/project_3757c4d.zip", tmp_path)
    root, work = tmp_path / "course", tmp_path / "workspace"
    notebook = nbformat.read(work / PROJECT, 4)
    cell(notebook, "email").source = f"email = {ADA!r}"
    nbformat.write(notebook, work / PROJECT)
    assert "keeps the project's public cases" in "\n".join(update_course(root))
    release(load_course(root), "hw4_project", lambda _: None, trial=False)
    said, files = handed_out(root)
    assert "keeps the project's public cases" in said and pool_in(files) is None

    # Even if their teacher wrongly switches, a student who has begun keeps their case.
    (root / kit.CASES).write_text('{"are_private": true}', encoding="utf-8")
    monkeypatch.chdir((work / PROJECT).parent)
    for _ in range(2):
        assert "tell your teacher" in "\n".join(workspace_at(work, root).update())
        assert np.array_equal(my_case(ADA).y, cases.make(ADA)[0].y)
    workspace_at(tmp_path / "new", root).fill()
    monkeypatch.chdir((tmp_path / "new" / PROJECT).parent)
    assert not np.array_equal(my_case(ADA).y, cases.make(ADA)[0].y)


@pytest.mark.slow
def test_over_300_addresses_private_cases_differ_and_every_trap_shows():
    ratios, counts, targets = defaultdict(list), Counter(), set()
    for number in range(300):
        case, world, clean = make_private(f"student{number}@example.org", "a seed")
        counts.update([len(world.traps), *world.traps])
        targets.add(case.y.tobytes())
        for trap, (without, cured) in evidence(case, world, clean).items():
            ratios[trap].append(cured / without)
    assert counts[2] == len(targets) == 300 and 0 < counts[Trap.NOTHING] <= 30
    assert min(ratios[Trap.LEAK] + ratios[Trap.PEOPLE] + ratios[Trap.DRIFT]) > 1.25
    assert max(ratios[Trap.UNITS]) < 1
