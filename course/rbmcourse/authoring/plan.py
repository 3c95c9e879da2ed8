"""Which lessons and assignments go out, by `c.Course.weeks` and `--weeks`."""

import re
from collections.abc import Collection
from pathlib import Path

from rbmcourse.course_folder import giving
from rbmcourse.course_folder.settings import WEEKS, Course, is_file
from rbmcourse.errors import CourseError
from rbmcourse.lesson_names import NEW_NAMES

_LINK = re.compile(r"(?<!!)\[([^\]]*)\]\((?:[\w.-]+/)*([\w.-]+)\.ipynb(?:#[^)]*)?\)")


def contents(root: Path) -> list[str]:
    """The names of the course's lessons and assignments, released or not."""
    lessons = [path.stem for path in giving.lessons(root)]
    notebooks = sorted(root.glob("assignments/release/[!.]*/*.ipynb"))
    notebooks += sorted(root.glob("assignments/source/[!.]*/*.ipynb"))
    return lessons + list(dict.fromkeys(path.parent.name for path in notebooks))


def weeks(root: Path, course: Course) -> list[list[str]]:
    """The teacher's plan, or what the course still has of the kit's."""
    present = contents(root)
    if not course.weeks:
        # A folder that has not been updated has some lessons under their old names.
        names = {NEW_NAMES.get(name, name): name for name in present}
        return [[names[name] for name in week if name in names] for week in WEEKS]
    plan = [
        [name.removesuffix(".ipynb") for name in week if not is_file(name)]
        for week in course.weeks
    ]
    for week in plan:
        for name in week:
            if name not in present and NEW_NAMES.get(name) in present:
                raise CourseError(
                    f"c.Course.weeks has {name!r}, which is now {NEW_NAMES[name]!r}. "
                    f"The new names are: {_changes(plan)}."
                )
            if name not in present:
                raise CourseError(
                    f"c.Course.weeks has {name!r}, which is no lesson or assignment "
                    f"here. There are: {', '.join(present)}. Write a file's path from "
                    "the top of the course folder, as in 'notebooks/exam.csv'."
                )
    return plan


def _changes(plan: list[list[str]]) -> str:
    old = [name for week in plan for name in week if name in NEW_NAMES]
    return ", ".join(f"{NEW_NAMES[name]} for {name}" for name in old)


def chosen(root: Path, course: Course, last_week: int | None = None) -> list[str]:
    """What goes out, in the order of the plan.

    With no plan and no limit, it all does.
    """
    plan = weeks(root, course)
    if last_week and last_week > len(plan):
        raise CourseError(f"--weeks is {last_week}, and the plan has {len(plan)}.")
    names = [name for week in plan[:last_week] for name in week]
    if not course.weeks and not last_week:
        names += contents(root)
    return list(dict.fromkeys(names))


def is_for_later(place: str, course: Course, last_week: int | None) -> bool:
    """Whether the plan names this file, and only in weeks that have not gone out."""
    named_in = [
        number
        for number, week in enumerate(course.weeks, start=1)
        if any(is_file(entry) and giving.is_match(place, entry) for entry in week)
    ]
    return bool(last_week and named_in) and min(named_in) > (last_week or 0)


def without_dead_links(text: str, names: Collection[str]) -> str:
    """A link to a notebook that is not among `names` becomes its plain words."""
    return _LINK.sub(lambda link: link[0] if link[2] in names else link[1], text)
