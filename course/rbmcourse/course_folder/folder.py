"""The files of one assignment in a course folder."""

import contextlib
import fnmatch
import hashlib
import json
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock
import nbformat
from nbformat import NotebookNode
from nbformat.v4.rwbase import rejoin_lines
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.kit import put, remove

# nbgrader's exchange puts these two files beside the work.
TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
EXCHANGE_FILES = (TIMESTAMP, SECRET)


@contextlib.contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Allow one run at a time in a course.

    The system lifts the lock when its holder ends, however that happens.
    """
    lock = filelock.FileLock(root / "course" / "grading.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise CourseError(
            f"Another grading run is already working on {root}. Wait for it to end."
        ) from None
    try:
        yield
    finally:
        lock.release()


def seed_file(course: CourseDirectory) -> Path:
    usual = Path(course.root, "course", "private_seed.txt")
    return Path(course.config.get("ExecuteChecks", {}).get("seed_file", usual))


def private_seed(path: Path) -> str:
    if not path.exists():
        put(path, secrets.token_hex(16).encode())
        path.chmod(0o600)
    if not (seed := path.read_text(encoding="utf-8-sig").strip()):
        raise CourseError(f"{path} is empty. Delete it to get a new seed.")
    return seed


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_chosen(course: CourseDirectory, student: str) -> bool:
    """Whether an nbgrader command, or its button, selects this student."""
    wanted = (course.student_id or "*").replace("[", "[[]")
    return fnmatch.fnmatchcase(
        student, wanted
    ) and student not in course.student_id_exclude.split(",")


class Folder:
    def __init__(self, course: CourseDirectory, name: str) -> None:
        self.course = course
        self.name = name
        self.file_name = f"{name}.ipynb"
        self.root = Path(course.root)
        self.results = self.root / "course" / "results" / name
        self.roster = self.root / "course" / "rosters" / f"{name}.csv"
        self.master = self._folder(course.source_directory, ".") / self.file_name
        self.release = self._folder(course.release_directory, ".") / self.file_name

    def _folder(self, step: str, student: str) -> Path:
        return Path(self.course.format_path(step, student, self.name))

    def submitted(self, student: str) -> Path:
        return self._folder(self.course.submitted_directory, student)

    def replaced(self, student: str) -> Path:
        return self.submitted(student).parent / ".replaced" / self.name

    def autograded(self, student: str) -> Path:
        return self._folder(self.course.autograded_directory, student) / self.file_name

    def feedback(self, student: str) -> Path:
        """The page that nbgrader generates, to return through the exchange."""
        return (
            self._folder(self.course.feedback_directory, student) / f"{self.name}.html"
        )

    def everyone(self) -> list[str]:
        """The ids of all who have handed in any assignment."""
        return sorted(
            path.name
            for path in (self.root / self.course.submitted_directory).glob("*")
        )

    def students(self) -> list[str]:
        return [
            student for student in self.everyone() if self.submitted(student).is_dir()
        ]

    def is_outside(self, source: Path) -> bool:
        """Whether `source` is a download, and not course/submitted itself."""
        source = source.resolve()
        own = (self.root / self.course.submitted_directory).resolve()
        if source in own.parents or own in source.parents:
            raise CourseError(
                f"{source} overlaps the course's own folder of submissions. Give the "
                "download."
            )
        return source != own

    def enrol(self, student: str) -> None:
        """Make the student's folder. An empty one would not survive a backup."""
        if not self.submitted(student).is_dir():
            put(self.submitted(student) / ".keep", b"")

    def store_submission(
        self, student: str, notebook: bytes, exchange_files: Mapping[str, bytes]
    ) -> None:
        """Make this the student's submission. What it replaces goes to .replaced/."""
        folder = self.submitted(student)
        new = {folder / self.file_name: notebook}
        new |= {folder / name: data for name, data in exchange_files.items()}
        old = [
            path
            for path in kit.files_under(folder)
            if path.read_bytes() != new.get(path)
        ]
        for path in old:
            data = path.read_bytes()
            put(self.replaced(student) / f"{checksum(data)[:8]}-{path.name}", data)
        for path, data in new.items():
            put(path, data)
        for path in set(old) - set(new):
            remove(path)

    def write_autograded(self, student: str, notebook: NotebookNode) -> str:
        """Save the autograded notebook, which formgrader shows. Returns its digest."""
        data = nbformat.v4.writes(notebook).encode(errors="replace")
        put(self.autograded(student), data)
        return checksum(data)

    def copy_exchange_files(self, student: str) -> bool:
        """Copy them beside the autograded notebook, where nbgrader looks for them.

        Returns whether one that was there has gone.
        """
        gone = False
        for name in EXCHANGE_FILES:
            source = self.submitted(student) / name
            copy = self.autograded(student).with_name(name)
            if source.is_file() and not source.is_symlink():
                put(copy, source.read_bytes())
            elif copy.exists():
                remove(copy)
                gone = True
        return gone

    def autograded_digest(self, student: str) -> str | None:
        path = self.autograded(student)
        return checksum(path.read_bytes()) if path.exists() else None

    def read_autograded(self, student: str) -> NotebookNode:
        content = json.loads(self.autograded(student).read_bytes())
        return rejoin_lines(nbformat.from_dict(content))
