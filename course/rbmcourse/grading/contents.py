"""The text inside a file, whatever program saved it."""

import bz2
import contextlib
import gzip
import html
import io
import json
import logging
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator
from typing import Any

logging.getLogger("pypdf").setLevel(logging.ERROR)


def texts(data: bytes) -> Iterator[str]:
    """Every text in a file: as it stands, without markup, and inside an archive."""
    text = data.decode(json.detect_encoding(data), errors="ignore")
    with contextlib.suppress(ValueError):
        text = "\n".join(_strings(json.loads(text)))
    yield text
    if "</" in text:
        yield html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text))
    # Each format has its own errors for a damaged or locked file.
    with contextlib.suppress(Exception):
        for member in _unpacked(data):
            yield from texts(member)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _unpacked(data: bytes) -> Iterator[bytes]:
    """A zip is also a Word document, a spreadsheet, a wheel and numpy's .npz."""
    if data.startswith(b"%PDF"):
        import pypdf

        yield "\n".join(
            page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages
        ).encode()
    elif data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    elif data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            yield from (file.read() for file in map(tar.extractfile, tar) if file)
    elif data.startswith(b"\x1f\x8b"):
        yield gzip.decompress(data)
    elif data.startswith(b"BZh"):
        yield bz2.decompress(data)
    elif data.startswith(b"\xfd7zXZ"):
        yield lzma.decompress(data)
