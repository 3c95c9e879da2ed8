"""Making nbgrader's own commands and pages use this grader."""
