"""Listing the files in a zip or a folder. Nothing is written under their names."""

import contextlib
import errno
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from rbmcourse.errors import CourseError
from rbmcourse.notebook.parsing import MAX_FILE_MB
from rbmcourse.notes import Kind, Unusable, note

MAX_FILES = 50_000
MAX_TOTAL_GB = 10  # Unpacked.
_LITTER = {
    "__macosx",
    ".ds_store",
    ".ipynb_checkpoints",
    "thumbs.db",
    "desktop.ini",
    "__pycache__",
    ".git",
}
_LITTER |= {".keep"}


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    refused: Kind | None = None  # Why it will not be read.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        """Whether it is named as one. Browsers may add an extension of their own."""
        return bool(
            re.search(r"\.ipynb(\.txt|\.json)?$", self.parts[-1], re.IGNORECASE)
        )

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @property
    def is_litter(self) -> bool:
        return any(
            part.lower() in _LITTER or part.startswith("._") for part in self.parts
        )

    def read(self) -> bytes:
        if self.refused:
            raise Unusable(note(self.refused, self.path))
        if self.size > MAX_FILE_MB * 10**6:
            raise Unusable(note(Kind.TOO_LARGE, self.path, MAX_FILE_MB))
        with _blaming_the_file(Kind.DAMAGED, self.path), self.open() as stream:
            # No more than it claims to hold, whatever it unpacks to.
            return stream.read(self.size)


@contextlib.contextmanager
def _blaming_the_file(kind: Kind, name: str) -> Iterator[None]:
    """Report a damaged or encrypted archive. Errors of the system pass through."""
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
        ValueError,
        OSError,
    ) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise Unusable(note(kind, name)) from None


@contextlib.contextmanager
def listing(source: Path) -> Iterator[list[File]]:
    """The files of a folder or a zip, or a lone notebook."""
    if source.is_dir():
        yield _within_limits(_folder_files(source), str(source))
    elif not source.exists():
        raise CourseError(f"{source} does not exist.")
    elif (file := disk_file(source.resolve(), (source.name,))).is_notebook:
        yield [file]
    else:
        with source.open("rb") as stream:
            yield zip_files(stream, str(source))


def zip_files(stream: IO[bytes], name: str, prefix: tuple[str, ...] = ()) -> list[File]:
    with _blaming_the_file(Kind.NOT_A_ZIP, name):
        archive = zipfile.ZipFile(stream)
    members = (
        _member(archive, info, prefix)
        for info in archive.infolist()
        if not info.is_dir()
    )
    return _within_limits(members, name)


def _member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, prefix: tuple[str, ...]
) -> File:
    name = info.filename
    # macOS writes UTF-8 names without setting the flag that says so.
    if not info.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    names = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    parts = tuple(map(_tidy, names or ["unnamed"]))
    refused = Kind.OUTSIDE_ARCHIVE if ".." in parts else None
    modified = time.mktime((*info.date_time, 0, 0, -1))
    return File(
        prefix + parts, info.file_size, modified, partial(archive.open, info), refused
    )


def _folder_files(folder: Path) -> Iterator[File]:
    for path in folder.rglob("*"):
        if path.is_symlink() or path.is_file():
            yield disk_file(path, path.relative_to(folder).parts)


def disk_file(path: Path, parts: tuple[str, ...]) -> File:
    refused = Kind.LINK if path.is_symlink() else None
    status = path.lstat()
    return File(
        tuple(map(_tidy, parts)),
        status.st_size,
        status.st_mtime,
        lambda: path.open("rb"),
        refused,
    )


def _tidy(name: str) -> str:
    """The name in one Unicode form, since macOS spells é as two characters."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def _within_limits(files: Iterator[File], name: str) -> list[File]:
    found = []
    total = 0
    for file in files:
        found.append(file)
        total += file.size
        if len(found) > MAX_FILES or total > MAX_TOTAL_GB * 10**9:
            raise Unusable(note(Kind.ZIP_TOO_LARGE, name, MAX_FILES, MAX_TOTAL_GB))
    return sorted(found, key=lambda file: file.parts)
