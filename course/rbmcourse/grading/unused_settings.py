"""Refusing the settings of nbgrader that the course's grader would not obey."""

from collections.abc import Iterator

from traitlets.config import Config

from rbmcourse.errors import CourseError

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
