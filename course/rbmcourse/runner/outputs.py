"""What a notebook keeps of a kernel's messages."""

import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output

# formgrader would run HTML, SVG and JavaScript.
_INERT = ("text/plain", "image/png", "image/jpeg")


def as_output(kind: str, content: dict[str, Any]) -> NotebookNode | None:
    """A kernel's message as a notebook output.

    Warnings go to stdout, because nbgrader takes anything on stderr for a failure.
    """
    if kind == "stream":
        return new_output("stream", name="stdout", text=content["text"])
    if kind == "error":
        return new_output(
            "error", **{key: content[key] for key in ("ename", "evalue", "traceback")}
        )
    if kind in ("display_data", "execute_result"):
        data = {
            mime: str(value)
            for mime, value in content["data"].items()
            if mime in _INERT
        }
        for mime in content["data"].keys() & {"text/markdown", "text/latex"}:
            # Which would tell a marker nothing.
            if data.get("text/plain", "").startswith("<IPython"):
                data["text/plain"] = str(content["data"][mime])
        for mime in data.keys() - {"text/plain"}:
            data[mime] = re.sub(r"[^A-Za-z0-9+/=]", "", data[mime])
        return new_output(kind, data=data)
    return None
