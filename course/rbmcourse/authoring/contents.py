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


# How these start: 7z, RAR, Zstandard and LZ4.
_OTHER_ARCHIVES = (
    b"7z\xbc\xaf\x27\x1c",
    b"Rar!\x1a\x07",
    b"\x28\xb5\x2f\xfd",
    b"\x04\x22\x4d\x18",
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # A .doc or an .xls, or a newer one with a password.


class CannotOpen(Exception):
    """An archive or a document cannot be opened whole."""


def texts(data: bytes) -> Iterator[str]:
    """Every text in a file: as it stands, without markup, and inside an archive."""
    text = data.decode(json.detect_encoding(data), errors="ignore")
    with contextlib.suppress(ValueError):
        text = "\n".join(_strings(json.loads(text)))
    yield text
    if "</" in text:
        yield html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text))
    try:
        for member in _unpacked(data):
            yield from texts(member)
    except Exception as error:  # Each format has its own, for a damaged or locked file.
        raise CannotOpen from error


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
    elif data.startswith(_OTHER_ARCHIVES):
        raise CannotOpen
    elif data.startswith(_OLD_OFFICE):
        wide = data.decode("utf-16-le", errors="ignore")
        if "EncryptedPackage" in wide:
            raise CannotOpen
        yield wide.encode(errors="ignore")
    elif data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.infolist())
    elif data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            yield from (file.read() for file in map(tar.extractfile, tar) if file)
            if data[tar.offset :].strip(b"\0"):  # It stops in silence at a bad header.
                raise CannotOpen
    elif data.startswith(b"\x1f\x8b"):
        yield gzip.decompress(data)
    elif re.match(rb"BZh[1-9]1AY&SY", data):
        yield bz2.decompress(data)
    elif data.startswith(b"\xfd7zXZ"):
        yield lzma.decompress(data)
