"""`rbmcourse demo`: a synthetic class, each named after the fate of their notebook."""

import copy
import zipfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.authoring.demo_answers import WRITTEN
from rbmcourse.authoring.making import make_course
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading import pipeline, rubric
from rbmcourse.grading.run import isolation
from rbmcourse.notebook.cells import Role, grade_id, role

NAME = "hw1_ridge"


def run_demo(folder: Path) -> None:
    download = folder / "synthetic_submissions.zip"
    if not download.exists() and folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. The demo needs a folder of its own.")
    if folder / kit.CONFIG in make_course(folder):
        with (folder / kit.CONFIG).open("a", encoding="utf-8") as config:
            config.write(
                "\nc.ExecuteChecks.timeout = 8  # The demo waits this long for its "
                "endless loop.\n"
            )
    roster = [
        "Student,ID,SIS Login ID,Section,Homework 1: Ridge (7)",
        "Points Possible,,,,20",
        "absent,100,absent,A,",
    ]
    with zipfile.ZipFile(download, "w") as archive:
        for number, (name, text) in enumerate(_submissions(folder), start=101):
            archive.writestr(f"{name}_{number}_{9000 + number}_{NAME}.ipynb", text)
            roster.append(f"{name},{number},{name},A,")
    (folder / "synthetic_roster.csv").write_text("\n".join(roster), encoding="utf-8")
    print(f"Made a synthetic class in {folder}. Grading it as you would there, with:")
    isolate = isolation.available()  # The synthetic class's code is our own.
    command = f"rbmcourse grade {NAME} {download.name} --roster synthetic_roster.csv"
    print(f"  {command}\n" if isolate else f"  {command} --no-isolation\n")
    request = pipeline.Request(download, folder / "synthetic_roster.csv")
    pipeline.grade(load_course(folder, {"isolate": isolate}), NAME, request)
    print(
        "\nTo try marking its written answers, go to that folder and run: rbmcourse "
        f"mark {NAME}"
    )


def _submissions(root: Path) -> Iterator[tuple[str, str]]:
    master = nbformat.read(root / f"assignments/source/{NAME}/{NAME}.ipynb", 4)
    release = nbformat.read(root / f"assignments/release/{NAME}/{NAME}.ipynb", 4)
    solved = copy.deepcopy(release)
    for cell, worked in zip(solved.cells, master.cells, strict=True):
        if role(cell) == Role.ANSWER:
            cell.source = "\n".join(
                line for line in worked.source.splitlines() if "###" not in line
            )

    def edited(*changes: tuple[str, str, str]) -> NotebookNode:
        notebook = copy.deepcopy(solved)
        for name, old, new in changes:
            cell = next(cell for cell in notebook.cells if grade_id(cell) == name)
            cell.source = cell.source.replace(old, new)
        return notebook

    penalised = ("fit_ridge", "] = 0", "] = 1")
    strict = ("classify", ">=", ">")
    stripped = edited()
    two_versions = edited()
    for cell in stripped.cells:
        cell.metadata = {}
    place = [grade_id(cell) for cell in solved.cells].index("classify")
    two_versions.cells.insert(place, edited(strict).cells[place])
    two_versions.cells[place].id = "pasted"
    notebooks = {
        "endlessloop": edited(
            ("gradient", "    return", "    while True:\n        pass\n    return")
        ),
        "allright": solved,
        "penalisedbias": edited(penalised),
        "threemistakes": edited(
            penalised, strict, ("squared_error", "np.mean", "np.sum")
        ),
        "métadonnéesperdues": stripped,
        "twoversions": two_versions,
    }
    keys = rubric.mark_schemes(master)
    for number, (name, notebook) in enumerate(notebooks.items()):
        for place, cell in enumerate(
            c for c in notebook.cells if c.id.removeprefix("hw1-") in keys
        ):
            question = cell.id.removeprefix("hw1-")
            choices = [*WRITTEN[question], "I am not sure.", cell.source]
            copied = name == "twoversions" and question == "choosing_lambda"
            cell.source = (
                keys[question].model
                if copied
                else choices[(number + place) % len(choices)]
            )
        yield name, nbformat.writes(notebook)
    yield "cutshort", nbformat.writes(solved)[:5000]
