"""Notebooks and their cells, for the student's side and the grader's alike. It knows nothing of grades."""
