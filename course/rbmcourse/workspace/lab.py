"""Opening JupyterLab."""

import os
from pathlib import Path

from rbmcourse import kit


def open_lab(root: Path, page: str, config_folder: Path) -> None:
    """Serve `root` and open the browser on `page`, until the user stops the server."""
    folders = [str(config_folder.resolve()), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
    kit.put_scripts_on_path()  # For `rbmcourse check` in JupyterLab's terminals.
    os.chdir(root)
    options = [f"--LabApp.default_url={page}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in most containers.
        options.append("--allow-root")
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)
