"""Running a notebook in a kernel, for `scoreboard()` and for the grader.

Students' kernels import agent.py, so this file must import nothing.
"""
