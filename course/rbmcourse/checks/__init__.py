"""What a student calls in a notebook. Importing it loads no nbgrader."""

from rbmcourse.checks.notebook import check, hint, stand_ins
from rbmcourse.checks.scoring_a_notebook import scoreboard

__all__ = ["check", "hint", "scoreboard", "stand_ins"]
