"""What is noticed about a submission. wording.py puts it into words.

The gradebook stores each kind by its name, so a released name must not change.
"""

from dataclasses import dataclass
from enum import StrEnum, auto


class Kind(StrEnum):
    # Why a file cannot be graded.
    EMPTY = auto()
    CUT_SHORT = auto()
    MERGE_CONFLICT = auto()
    SCRIPT = auto()
    WEB_PAGE = auto()
    TOO_LARGE = auto()
    TOO_MANY_CELLS = auto()
    DAMAGED = auto()
    NOT_A_ZIP = auto()
    ZIP_TOO_LARGE = auto()
    LINK = auto()
    OUTSIDE_ARCHIVE = auto()
    OTHER_ASSIGNMENT = auto()
    NO_NOTEBOOK = auto()
    # Whose it is, and which attempt.
    LITTER = auto()
    NOBODYS = auto()
    LOOKALIKE = auto()
    NAMELESS = auto()
    FOLDER_OR_FILE = auto()
    PASSED_OVER = auto()
    UNUSED = auto()
    UNTOUCHED = auto()
    MARKED_LATE = auto()
    KEPT_EARLIER = auto()
    KEPT_NEWER = auto()
    REPLACED = auto()
    BAD_TIMESTAMP = auto()
    NOT_ON_ROSTER = auto()
    ABSENT = auto()
    STRANGERS = auto()
    UNCLEAR = auto()
    GROUP_WORK = auto()
    GROUP_DIVIDED = auto()
    GROUP_UNKNOWN = auto()
    GROUP_MARKS_DIFFER = auto()
    DRAFT = auto()
    SAME_CASE = auto()
    OTHER_ADDRESS = auto()
    TEST_STUDENT = auto()
    TWO_SUBMISSIONS = auto()
    SET_ASIDE = auto()
    REVISED_BUT_SET_ASIDE = auto()
    NOT_DOWNLOADED = auto()
    NEWER_ON_PLATFORM = auto()
    # Repairs.
    REORDERED = auto()
    REJOINED = auto()
    NO_METADATA = auto()
    DUPLICATED = auto()
    ANSWER_MISSING = auto()
    CELLS_RESTORED = auto()
    RETYPED = auto()
    TEXT_EDITED = auto()
    LOCKED_EDITED = auto()
    GATHERED = auto()
    CODE_BESIDE_BLANK = auto()
    NEW_QUESTION = auto()
    CONFLICT_IN_CELL = auto()
    # Running it.
    TOO_SLOW = auto()
    TOO_MUCH_MEMORY = auto()
    TOO_MUCH_OUTPUT = auto()
    KILLED_KERNEL = auto()
    BROKE_KERNEL = auto()
    OUT_OF_TIME = auto()
    DID_NOT_RUN = auto()
    MISSING_PACKAGE = auto()
    RIGHT_FURTHER_DOWN = auto()
    CHECKED_AT_END = auto()
    RIGHT_AND_WRONG = auto()
    OUTSIDE_ITS_CELL = auto()
    NO_KEY = auto()
    # The records.
    NOT_GRADED = auto()
    OUTDATED = auto()
    TROUBLE = auto()
    SCORED_BY_HAND = auto()
    HAND_SCORES_DROPPED = auto()
    GROUP_OTHER_FILES = auto()
    MARKED_BEFORE = auto()
    WHICH_ANSWER = auto()
    NEW_FILES = auto()
    QUESTION_CHANGED = auto()
    MARKERS_DISAGREE = auto()
    POINTS_DISPUTED = auto()
    PENALTY = auto()
    LATE = auto()
    EXTENSION = auto()
    EXCUSED = auto()
    UNCLEAR_EXCEPTION = auto()
    NO_TIME = auto()
    OLD_EXPORT = auto()
    ROUNDED_LATENESS = auto()
    LATE_RESUBMISSION = auto()
    LEFT_TO_PLATFORM = auto()
    ON_TIME_ON_PLATFORM = auto()
    LATE_BY_DUE_ALONE = auto()
    UNSEEN_ON_PLATFORM = auto()
    SCORE_CHANGED = auto()
    FORMAT_1 = auto()  # Course folders of format 1 kept sentences.


@dataclass(frozen=True)
class Note:
    kind: Kind
    about: tuple[str, ...] = ()  # Names of files, cells or people.
    numbers: tuple[float, ...] = ()
    review: bool = False  # A person should act on it.


def note(kind: Kind, *details: str | float, review: bool = False) -> Note:
    names = tuple(detail for detail in details if isinstance(detail, str))
    numbers = tuple(detail for detail in details if not isinstance(detail, str))
    return Note(kind, names, numbers, review)


class Unusable(Exception):
    """There is nothing here that can be graded, for these reasons."""

    def __init__(self, *notes: Note) -> None:
        self.notes = notes
