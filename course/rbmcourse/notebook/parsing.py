"""Reading a student's notebook, or saying what the file is instead."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbmcourse.notebook.cells import INSTALLER
from rbmcourse.notes import Kind, Unusable, note

MAX_CELLS = 2000
MAX_FILE_MB = 200  # A notebook, or a student's own zip.
_DISGUISES = {
    Kind.EMPTY: rb"\A\s*\Z",
    Kind.MERGE_CONFLICT: rb"(?m)^<{7} ",
    Kind.WEB_PAGE: rb"(?i)\A\W*<(!doctype html|html)",
    Kind.SCRIPT: rb"(?m)^(def \w+\(|import \w|from [\w.]+ import )",
}


def parse_file(path: Path) -> NotebookNode:
    if path.stat().st_size > MAX_FILE_MB * 10**6:
        raise Unusable(note(Kind.TOO_LARGE, path.name, MAX_FILE_MB))
    return parse_notebook(path.read_bytes(), path.name)


def parse_notebook(data: bytes, name: str) -> NotebookNode:
    """The cells, without outputs. Editors break the schema, so it is not checked."""
    try:
        content = json.loads(data)
        if "cells" not in content:  # An old format.
            content = nbformat.reads(data, 4)
        cells = content["cells"]
        if len(cells) > MAX_CELLS:
            raise Unusable(note(Kind.TOO_MANY_CELLS, name, MAX_CELLS))
        for cell in cells:
            # Half an emoji.
            text = "".join(cell.get("source") or "").encode(errors="replace").decode()
            cell.update(source=text, metadata=dict(cell.get("metadata") or {}))
            cell.update(cell_type=str(cell["cell_type"]), outputs=[])
        return nbformat.from_dict(
            {"cells": [cell for cell in cells if not _only_installs(cell["source"])]}
        )
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        RecursionError,
        nbformat.ValidationError,
    ):
        kind = next(
            (kind for kind, sign in _DISGUISES.items() if re.search(sign, data)),
            Kind.CUT_SHORT,
        )
        raise Unusable(note(kind, name)) from None


def _only_installs(source: str) -> bool:
    """Whether this is Colab's installing cell, with no work of the student's in it."""
    return source.startswith(INSTALLER) and "def " not in source
