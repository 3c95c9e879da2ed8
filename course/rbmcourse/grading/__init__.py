"""Grading, on top of nbgrader. Start reading at pipeline.py.

Students' kernels import run/agent.py, so this file must import nothing.
"""
