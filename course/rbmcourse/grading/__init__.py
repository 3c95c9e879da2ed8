"""Grading, on top of nbgrader. Start reading at pipeline.py."""
