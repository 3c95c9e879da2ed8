"""Whether a course's students have the project's public cases, or its own.

The answer is recorded when the project first goes out, and never changes by itself. It
is kept with the history of releases, so that it follows the course folder into Git.
"""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import msgspec
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.course_folder.folder import Folder, private_seed, seed_file
from rbmcourse.errors import CourseError
from rbmcourse.notebook.cells import digest
from rbmcourse.project import pool, private

STILL_PUBLIC = (
    "This course keeps the project's public cases, since its students may have them "
    "already. So a student can print their own key from a public copy of the kit. Next "
    "year's folder gets private cases. If no student has the project yet, write "
    f'{{"are_private": true}} in {kit.CASES}, and make the handout again.'
)
GRADED_AS_PUBLIC = (
    "These were graded on the project's public cases, since this folder has handed out "
    "no others. A student can print their own key from a public copy of the kit."
)


@dataclass(frozen=True)
class Cases:
    are_private: bool
    # A digest of the seed, from the time when they first went out.
    seed_digest: str = ""


def asks_for_cases(notebook: NotebookNode) -> bool:
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return any("my_case(" in source for source in code)


def recorded(root: Path) -> Cases | None:
    path = root / kit.CASES
    try:
        return (
            msgspec.json.decode(path.read_bytes(), type=Cases)
            if path.exists()
            else None
        )
    except msgspec.DecodeError as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it.") from None


def record(root: Path, cases: Cases) -> None:
    kit.put(root / kit.CASES, msgspec.json.encode(cases) + b"\n")


def decide(folder: Folder) -> None:
    """Call this before the project goes to students, from a teacher's folder.

    `init` records its choice. Any other folder is an earlier version's, or a clone.
    """
    root = folder.root
    is_clone = (root / "course" / "rbmcourse").exists() and kit.has_masters(root)
    if is_clone and not recorded(root):
        record(root, Cases(are_private=not _has_gone_out(folder)))


def _has_gone_out(folder: Folder) -> bool:
    """Whether an earlier version has left signs of giving this assignment out."""
    exchange = Path(folder.course.config.Exchange.get("root", ""))
    outbound = exchange / folder.course.course_id / "outbound" / folder.name
    site = folder.root / ".site_cache" / "html" / "handout.zip"
    for path in (*folder.root.glob("*.zip"), site):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if any(name.endswith(folder.file_name) for name in archive.namelist()):
                    return True
    return bool(folder.students()) or outbound.exists()


def give(course: CourseDirectory) -> Path | None:
    """The file of cases that goes to students, or None if they have the public ones."""
    root = Path(course.root)
    cases = recorded(root)
    if cases and cases.are_private and not cases.seed_digest:
        record(root, Cases(True, _digest_of(private_seed(seed_file(course)))))
    return given(course)[1]


def given(course: CourseDirectory) -> tuple[str, Path | None]:
    """The seed and the file of the cases that have gone out, if those are private."""
    root = Path(course.root)
    cases = recorded(root)
    if not (cases and cases.are_private and cases.seed_digest):
        return "", None
    path = seed_file(course)
    if not path.exists() or _digest_of(private_seed(path)) != cases.seed_digest:
        raise CourseError(
            f"The project's cases were made from {path}, which is missing or has "
            "changed. Put it back, from a backup or from the machine that made the "
            f"handout. If no student has the project yet, write "
            f'{{"are_private": true}} in {kit.CASES} to start again.'
        )
    seed = digest("cases", private_seed(path))
    file = root / "course" / pool.FILE
    kit.put(file, private.pool_file(seed))
    return seed, file


def _digest_of(seed: str) -> str:
    return digest("which seed", seed)[:16]
