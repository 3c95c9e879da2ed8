"""Opening JupyterLab, set up for a student or for an instructor."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from rbmcourse import kit

_NEWS = "@jupyterlab/apputils-extension:announcements"
FOR_INSTRUCTORS = [
    "formgrader",
    "course-list",
    "create-assignment",
    "validate-assignment",
]
FOR_AN_EXCHANGE = ["menu", "assignment-list"]


def open_lab(
    root: Path, page: str, config_folder: Path, hidden: Sequence[str] = ()
) -> None:
    """Serve `root` and open the browser on `page`, until Ctrl-C.

    `hidden` names parts of nbgrader.
    """
    folders = [config_folder.resolve(), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(map(str, filter(None, folders)))
    kit.put_scripts_on_path()  # For `rbmcourse check` in JupyterLab's terminals.
    os.chdir(root)
    options = [f"--LabApp.default_url={page}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in most containers.
        options.append("--allow-root")
    from jupyterlab.labapp import LabApp

    def hide(_handler: Any, config: dict[str, Any]) -> dict[str, Any]:
        plugins = [
            *config["disabledExtensions"],
            _NEWS,
            *(f"@jupyter/nbgrader:{name}" for name in hidden),
        ]
        return config | {"disabledExtensions": sorted(set(plugins))}

    server = LabApp.initialize_server(options)
    server.web_app.settings["page_config_hook"] = hide
    server.contents_manager.register_pre_save_hook(_forget_widgets)
    server.answer_yes = True  # One Ctrl-C is enough.
    server.start()


def _forget_widgets(model: dict[str, Any], **_context: Any) -> None:
    """Drop saved widgets, which would reopen as "model not found"."""
    if model.get("type") != "notebook":
        return
    notebook = model["content"]
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        shown: list[dict[str, Any]] = [
            output.get("data", {}) for output in cell.get("outputs", [])
        ]
        shown.append({})
        for data, below in pairwise(shown):
            was_widget = data.pop("application/vnd.jupyter.widget-view+json", None)
            if was_widget and "image/png" in below:  # Its text has the sliders' values.
                data["text/plain"] = (
                    f"{below.get('text/plain', '')}. {data.get('text/plain', '')}"
                )
