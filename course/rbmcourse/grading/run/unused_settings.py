"""Refusing settings that the grader would not obey, misspelt ones included."""

import difflib
from collections.abc import Iterator

from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Config

from rbmcourse import kit
from rbmcourse.course_folder.settings import Course, checked
from rbmcourse.errors import CourseError
from rbmcourse.grading.late_rule import LatePenalty
from rbmcourse.grading.run.settings import ExecuteChecks

_HOOKS = ("pre_convert_hook", "post_convert_hook")
_OF_THESE_CLASSES = {
    "BaseConverter": _HOOKS,
    "GenerateAssignment": (*_HOOKS, "exporter_class"),
    "Autograde": (
        *_HOOKS,
        *("exporter_class", "exclude_overwriting"),
        *("preprocessors", "sanitize_preprocessors", "autograde_preprocessors"),
    ),
}
_SECTIONS = ("Course", "ExecuteChecks", "LateSubmissionPlugin")
# Only nbgrader's own autograder runs these.
_STEPS = [
    *(
        "Execute",
        "ExecutePreprocessor",
        "NotebookClient",
        "LimitOutput",
        "IgnorePattern",
        "SaveAutoGrades",
    ),
    *(
        "OverwriteCells",
        "OverwriteKernelspec",
        "DeduplicateIds",
        "ClearMetadataPreprocessor",
    ),
]


def refuse(config: Config) -> None:
    if names := sorted(_found(config)):
        raise CourseError(
            f"The course grades in its own way, and would not obey {', '.join(names)}. "
            "Take that out of nbgrader_config.py or the command. Limits on time and "
            "output are set in c.ExecuteChecks."
        )
    _refuse_misspelt_sections(config)
    checked(Course, config)
    checked(ExecuteChecks, config)
    rule = checked(checked(AssignLatePenalties, config).plugin_class, config)
    given = {**config.get("LateSubmissionPlugin", {}), **config.get("LatePenalty", {})}
    if type(rule) is LatePenalty and given and "penalty_method" not in given:
        raise CourseError(
            f"{kit.CONFIG} sets percent_per_day, but no late rule that would use it. "
            'Add: c.LateSubmissionPlugin.penalty_method = "per_day"'
        )


def _refuse_misspelt_sections(config: Config) -> None:
    """traitlets passes over a section that no class is called by."""
    ours = {name.casefold(): name for name in _SECTIONS}
    of_nbgrader = {*_STEPS, "CourseDirectory", "LatePenalty", "AssignLatePenalties"}
    for section, values in config.items():
        if section in _SECTIONS or section in of_nbgrader:
            continue
        names = set(values) if isinstance(values, Config) else set()
        alike = difflib.get_close_matches(section.casefold(), ours, 1, 0.8)
        meant = ours[alike[0]] if alike else None
        if names & {"penalty_method", "percent_per_day"}:
            meant = "LateSubmissionPlugin"
        if meant and not _is_plugin(section, config):
            raise CourseError(
                f"{kit.CONFIG} sets c.{section}, which does not exist. Did you mean "
                f"c.{meant}?"
            )


def _is_plugin(section: str, config: Config) -> bool:
    """Whether this is the name of a late rule that the teacher wrote."""
    plugin = checked(AssignLatePenalties, config).plugin_class
    return section in (kind.__name__ for kind in plugin.__mro__)


def _found(config: Config) -> Iterator[str]:
    for section, names in _OF_THESE_CLASSES.items():
        for name in names:
            if name in config.get(section, {}):
                yield f"c.{section}.{name}"
    for step in _STEPS:
        for name in config.get(step, {}):
            yield f"c.{step}.{name}"
        if step in config.get("Autograde", {}):
            yield f"c.Autograde.{step}"
    if config.get("Autograde", {}).get("create_student") is False:
        yield "c.Autograde.create_student"
