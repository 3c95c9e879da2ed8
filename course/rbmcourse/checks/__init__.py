"""What a student calls in a notebook. Importing it loads no nbgrader."""

from rbmcourse.checks.board import scoreboard
from rbmcourse.checks.notebook import check, hint, stand_ins

__all__ = ["check", "hint", "scoreboard", "stand_ins"]
