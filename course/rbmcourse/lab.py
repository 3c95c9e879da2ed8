"""Opening JupyterLab."""

import os
import sys
from pathlib import Path


def open_lab(root: Path, page: str, config_folder: Path | None = None) -> None:
    """Serve `root` and open the browser on `page`, until the user stops the server."""
    if config_folder:
        os.environ["JUPYTER_CONFIG_PATH"] = str(config_folder)
    # The launcher does not activate its environment, yet terminals in JupyterLab should find `rbmcourse`.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.chdir(root)
    options = [f"--LabApp.default_url={page}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in most containers.
        options.append("--allow-root")
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)
