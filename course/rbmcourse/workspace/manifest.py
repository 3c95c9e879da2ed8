"""What a handout says of itself: whose it is, when it was made, and what it holds."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from rbmcourse import kit


@dataclass(frozen=True)
class Manifest:
    course_id: str
    made: datetime
    files: dict[str, str]  # The digest of each, by its path in the handout.


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def describe(course_id: str, files: Mapping[str, bytes]) -> bytes:
    digests = {name: digest(content) for name, content in files.items()}
    return msgspec.json.encode(Manifest(course_id, datetime.now(UTC), digests))


def parse(content: bytes) -> Manifest:
    return msgspec.json.decode(content, type=Manifest)


def of(root: Path) -> Manifest | None:
    """None if the folder is no handout."""
    path = root / kit.MANIFEST
    return parse(path.read_bytes()) if path.exists() else None


def in_words(made: datetime) -> str:
    return f"{made.astimezone():%Y-%m-%d at %H:%M}"
