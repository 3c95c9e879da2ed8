"""Listing the files in a zip or a folder. Nothing is ever written under a name that comes from here."""

import contextlib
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

MAX_FILES = 50_000
MAX_TOTAL_GB = 10  # Unpacked.
MAX_STUDENT_ZIP_MB = 200
_LITTER = {"__macosx", ".ds_store", ".ipynb_checkpoints", "thumbs.db", "desktop.ini", "__pycache__", ".git"}
# A damaged, encrypted or oddly compressed member.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    refused: str = ""  # Why it will not be read.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        """Browsers sometimes add an extension of their own."""
        return bool(re.search(r"\.ipynb(\.txt|\.json)?$", self.parts[-1], re.IGNORECASE))

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @property
    def is_litter(self) -> bool:
        return any(part.lower() in _LITTER or part.startswith("._") for part in self.parts)

    def read(self, limit_mb: int) -> bytes:
        if self.refused:
            raise CourseError(self.refused)
        if self.size > limit_mb * 10**6:
            raise CourseError(f"it is larger than the limit of {limit_mb} MB")
        try:
            with self.open() as stream:
                return stream.read(self.size)  # No more than it claims to hold, whatever it unpacks to.
        except _UNREADABLE:
            raise CourseError("it is damaged or protected by a password") from None


@contextlib.contextmanager
def listing(source: Path) -> Iterator[list[File]]:
    """The files of a folder or a zip, or a lone notebook."""
    if source.is_dir():
        yield _within_limits(_folder_files(source))
    elif not source.exists():
        raise CourseError(f"{source} does not exist.")
    elif (file := _disk_file(source.resolve(), (source.name,))).is_notebook:
        yield [file]
    else:
        with source.open("rb") as stream:
            try:
                files = zip_files(stream)
            except CourseError as error:
                raise CourseError(f"Cannot use {source}: {error}.") from None
            yield files


def zip_files(stream: IO[bytes], prefix: tuple[str, ...] = ()) -> list[File]:
    try:
        archive = zipfile.ZipFile(stream)
    except _UNREADABLE:
        raise CourseError("it is not a zip file, or its download was cut short") from None
    return _within_limits(_member(archive, info, prefix) for info in archive.infolist() if not info.is_dir())


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, prefix: tuple[str, ...]) -> File:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without setting the flag that says so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    parts = tuple(_tidy(part) for part in re.split(r"[/\\]", name) if part not in ("", ".")) or ("unnamed",)
    refused = "its path leads outside the archive" if ".." in parts else ""
    modified = time.mktime((*info.date_time, 0, 0, -1))
    return File(prefix + parts, info.file_size, modified, partial(archive.open, info), refused)


def _folder_files(folder: Path) -> Iterator[File]:
    for path in folder.rglob("*"):
        if path.is_symlink() or path.is_file():
            yield _disk_file(path, path.relative_to(folder).parts)


def _disk_file(path: Path, parts: tuple[str, ...]) -> File:
    refused = "it is a link, which could lead to anyone's work" if path.is_symlink() else ""
    status = path.lstat()
    return File(tuple(map(_tidy, parts)), status.st_size, status.st_mtime, lambda: path.open("rb"), refused)


def _tidy(name: str) -> str:
    """macOS spells é as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def _within_limits(files: Iterator[File]) -> list[File]:
    found, total = [], 0
    for file in files:
        found.append(file)
        total += file.size
        if len(found) > MAX_FILES or total > MAX_TOTAL_GB * 10**9:
            raise CourseError(f"it is past the limit of {MAX_FILES:,} files or {MAX_TOTAL_GB} GB unpacked")
    return sorted(found, key=lambda file: file.parts)
