"""Grading on top of nbgrader. Start at `pipeline.py`. Kernels import from here, so this imports nothing."""
