"""Notebooks and their cells, for both the student's tools and the grader."""
