"""Grading on top of nbgrader. Kernels import `agent` from here, so this file imports nothing."""
