"""What is done once, so that each sandboxed kernel need not."""

import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_modules_are_compiled_where_python_is_told_to_save_no_bytecode(tmp_path):
    warm = "from rbmcourse.runner import launching; launching.warm_caches()"
    settings = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    subprocess.run([sys.executable, "-c", warm], env=os.environ | settings, check=True)
    compiled = {path.name.partition(".")[0] for path in tmp_path.rglob("*.pyc")}
    assert {"kernelapp", "pyplot", "judging"} <= compiled
