"""All that is known of each learning platform, a module each. None was tried on a live server.

A module reads the names in a download (`student`, `stamp`), and knows its export: `recognises` it, finds its
`columns` of grades, and says which are `kept` in an upload. `EXPORT`, `UPLOAD` and `FEEDBACK` tell the
teacher how to get that file, and how to send things back.
"""

from types import ModuleType

from rbmcourse.grading.platforms import blackboard, brightspace, canvas, moodle
from rbmcourse.grading.values import Student

ALL: dict[str, ModuleType] = {
    "moodle": moodle,
    "brightspace": brightspace,
    "blackboard": blackboard,
    "canvas": canvas,
}


def is_anonymous(student: Student) -> bool:
    """These two name every student in a download, unless the assignment hides names."""
    return student.platform in ("moodle", "canvas") and not student.name
