"""The late rule: nbgrader's plug-in, with a penalty per day added to its choices."""

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Enum, Float
from traitlets.config import Config

from rbmcourse.grading.scoring import lateness


class LatePenalty(LateSubmissionPlugin):
    penalty_method = Enum(
        ("none", "zero", "per_day"), "none", help="What late work loses."
    ).tag(config=True)
    percent_per_day = Float(
        10, min=0, max=100, help="Of the score, for each day or part of one."
    ).tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        return lateness.points_lost(
            self.penalty_method, self.percent_per_day, score, total_seconds_late
        )


class ConfiguredRule:
    """Applies the late plug-in that the course has chosen, ours or the teacher's."""

    def __init__(self, config: Config) -> None:
        settings = AssignLatePenalties(config=config)
        self._plugin = settings.plugin_class(parent=settings)
        self.is_set = (
            type(self._plugin) is not LatePenalty
            or self._plugin.penalty_method != "none"
        )

    def penalty(self, student: str, seconds_late: float, score: float) -> float:
        if seconds_late <= 0:
            return 0.0
        penalty = self._plugin.late_submission_penalty(student, score, seconds_late)
        return round(min(max(penalty or 0.0, 0.0), score), 6)
