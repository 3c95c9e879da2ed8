"""What a student calls in a notebook: `check`, `hint` and `stand_ins`. Importing it loads no nbgrader."""

from rbmcourse.checks.notebook import CheckFailed, check, hint, stand_ins

__all__ = ["CheckFailed", "check", "hint", "stand_ins"]
