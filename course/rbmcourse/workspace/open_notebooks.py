"""Which notebooks this user's JupyterLab has open.

It would save its own copy over ours.
"""

import contextlib
import json
import urllib.request
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from rbmcourse.errors import CourseError


def refuse_if_open(paths: Sequence[Path]) -> None:
    notebooks = {path.resolve() for path in paths if path.suffix == ".ipynb"}
    if notebooks and (in_use := notebooks & set(_open_notebooks())):
        names = ", ".join(sorted(path.name for path in in_use))
        raise CourseError(
            f"JupyterLab has {names} open, so nothing was changed. Save, and choose "
            "File > Close and Shut Down Notebook, or stop JupyterLab. Then run this "
            "again."
        )


def _open_notebooks() -> Iterator[Path]:
    from jupyter_server.serverapp import list_running_servers

    for server in list_running_servers():
        for names in (_with_a_kernel, _in_a_tab):
            # A server that has died, or is not JupyterLab.
            with contextlib.suppress(OSError, ValueError):
                yield from (
                    Path(server["root_dir"], name).resolve() for name in names(server)
                )


def _with_a_kernel(server: dict[str, Any]) -> list[str]:
    return [session["path"] for session in _ask(server, "api/sessions")]


def _in_a_tab(server: dict[str, Any]) -> list[str]:
    """JupyterLab stores each window's tabs as they change.

    Those of earlier runs are stored too.
    """
    started = datetime.fromisoformat(_ask(server, "api/status")["started"])
    names = []
    for window in _ask(server, "lab/api/workspaces")["workspaces"]["values"]:
        if datetime.fromisoformat(window["metadata"]["last_modified"]) >= started:
            names += [
                tab.removeprefix("notebook:")
                for tab in window["data"]
                if tab.startswith("notebook:")
            ]
    return names


def _ask(server: dict[str, Any], page: str) -> Any:
    headers = {"Authorization": f"token {server['token']}"}
    request = urllib.request.Request(server["url"] + page, headers=headers)
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=10) as response:
        return json.load(response)
