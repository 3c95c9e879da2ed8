"""Whether a score is final. The upload, the totals and the feedback all ask here.

A student's own errors, repairs and likely copies never hold a score back.
"""

from enum import Enum, auto

from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.notes import Kind


class Hold(Enum):
    """A reason why a score may still change."""

    UNGRADABLE = auto()
    NOT_RUN = auto()
    PENDING = auto()
    IDENTITY = auto()
    TIME = auto()
    PACKAGE = auto()
    DRAFT = auto()
    EXCEPTION = auto()
    AWAITED = auto()
    SUPERSEDED = auto()


# Each follows the name of an assignment, or the words "whose work".
HOLDS = {
    Hold.UNGRADABLE: "could not be graded, and needs a score by hand",
    Hold.NOT_RUN: "has yet to be run as it is now",
    Hold.PENDING: "has answers to mark",
    Hold.IDENTITY: "has a CHECK: note about who handed it in",
    Hold.TIME: "has no time for the late rule to go by",
    Hold.PACKAGE: "needs a package that this machine lacks",
    Hold.DRAFT: "is only a draft",
    Hold.EXCEPTION: "may have a row in exceptions.csv that could not be used",
    Hold.AWAITED: "may still come",
    Hold.SUPERSEDED: "may have a newer version on the platform",
}

# These notes hold a score for as long as they are flagged, so --dismiss releases it.
_FLAGS = {
    Kind.NOT_ON_ROSTER: Hold.IDENTITY,
    Kind.STRANGERS: Hold.IDENTITY,
    Kind.TWO_SUBMISSIONS: Hold.IDENTITY,
    Kind.GROUP_DIVIDED: Hold.IDENTITY,
    Kind.GROUP_UNKNOWN: Hold.IDENTITY,
    Kind.GROUP_OTHER_FILES: Hold.IDENTITY,
    Kind.HAND_SCORES_DROPPED: Hold.IDENTITY,
    Kind.GROUP_MARKS_DIFFER: Hold.PENDING,
    Kind.NO_TIME: Hold.TIME,
    Kind.OLD_EXPORT: Hold.TIME,
    Kind.ROUNDED_LATENESS: Hold.TIME,
    Kind.MISSING_PACKAGE: Hold.PACKAGE,
    Kind.UNCLEAR_EXCEPTION: Hold.EXCEPTION,
    Kind.NOT_DOWNLOADED: Hold.AWAITED,
    Kind.NEWER_ON_PLATFORM: Hold.SUPERSEDED,
}
# So do these doubts about a file's name, unless the roster has said whose it is.
_DOUBTFUL_NAMES = (Kind.NAMELESS, Kind.FOLDER_OR_FILE, Kind.LOOKALIKE)


def holds(grade: StudentGrade) -> list[Hold]:
    """Why the grade is not final. The list is empty if it is final."""
    if grade.is_excused:
        return []
    found = []
    if grade.notes_of(Kind.NOT_GRADED, Kind.OUTDATED, Kind.TROUBLE):
        found.append(Hold.NOT_RUN)
    elif grade.status == Status.FAILED:
        found.append(Hold.UNGRADABLE)
    if grade.pending:  # Work that has no notebook is on no marking page.
        found.append(Hold.PENDING if grade.has_notebook else Hold.UNGRADABLE)
    if grade.notes_of(Kind.DRAFT):
        found.append(Hold.DRAFT)
    is_missing = grade.status == Status.MISSING and not grade.is_dismissed
    if is_missing and grade.notes_of(Kind.EXTENSION):
        found.append(Hold.AWAITED)
    # Their group did hand work in, so even --dismiss does not make this a 0.
    if grade.status == Status.MISSING and grade.notes_of(Kind.GROUP_DIVIDED):
        found.append(Hold.IDENTITY)
    for note in grade.notes:
        if note.review and note.kind in _FLAGS:
            found.append(_FLAGS[note.kind])
        elif note.review and note.kind in _DOUBTFUL_NAMES and not grade.entry:
            found.append(Hold.IDENTITY)
    return list(dict.fromkeys(found))
