"""The sentence for each note."""

import math
from collections.abc import Iterable, Sequence

from rbmcourse.notes import Kind, Note

REVIEW = "CHECK: "  # Starts a note that a person should act on.

# {0} and {1} are the note's names, {all} is all of them, {rest} all but the first. {n}
# and {m} are numbers.
_SENTENCES = {
    Kind.EMPTY: "{0}: the file is empty",
    Kind.CUT_SHORT: "{0}: the file is cut short, or not a Jupyter notebook",
    Kind.MERGE_CONFLICT: (
        "{0}: the file holds git's conflict markers (<<<<<<<), from a merge left "
        "unfinished"
    ),
    Kind.SCRIPT: (
        "{0}: the file is a Python script (.py) that was renamed, and not a notebook"
    ),
    Kind.WEB_PAGE: (
        "{0}: the file is an HTML web page (.html) that was renamed, and not a notebook"
    ),
    Kind.TOO_LARGE: "{0}: it is larger than the limit of {n} MB",
    Kind.TOO_MANY_CELLS: "{0}: it has more than the limit of {n} cells",
    Kind.DAMAGED: "{0}: it is damaged or protected by a password",
    Kind.NOT_A_ZIP: "{0}: it is not a zip file, or its download was cut short",
    Kind.ZIP_TOO_LARGE: "{0}: it is past the limit of {n} files or {m} GB unpacked",
    Kind.LINK: "{0}: it is a link, which is not followed",
    Kind.OUTSIDE_ARCHIVE: "{0}: its path leads outside the archive",
    Kind.OTHER_ASSIGNMENT: "{0}: it is not this assignment, and may belong to another",
    Kind.NO_NOTEBOOK: "no notebook of this assignment, only: {all}",
    Kind.LITTER: (
        "{n} system files and checkpoints (such as __MACOSX and .DS_Store) were skipped"
    ),
    Kind.NOBODYS: "{0}: not a notebook, and not under a student's name",
    Kind.LOOKALIKE: "may be the same person as {all}",
    Kind.NAMELESS: "the file's name does not say whose it is",
    Kind.FOLDER_OR_FILE: (
        "the folder {0} was taken for the student's id, and not the file {1}"
    ),
    Kind.PASSED_OVER: "graded the latest attempt, {0}, and not {rest}",
    Kind.UNUSED: "not used: {all}",
    Kind.UNTOUCHED: "the notebook is exactly as it was released",
    Kind.MARKED_LATE: ("the platform marked it late"),
    Kind.KEPT_EARLIER: (
        "a later download had no work to grade, so the earlier notebook was kept"
    ),
    Kind.KEPT_NEWER: "{0} seems older than the notebook already here, which was kept",
    Kind.REPLACED: (
        "{0} replaced a notebook that came another way, and nothing says which is newer"
    ),
    Kind.BAD_TIMESTAMP: (
        "timestamp.txt does not hold a time such as 2026-01-30 20:30:10 -0500, so "
        "lateness is not known"
    ),
    Kind.NOT_ON_ROSTER: (
        "matches nobody on the roster, or more than one person. To settle it, put this "
        "id on their row, in a column called `same as`"
    ),
    Kind.UNCLEAR: (
        "may be the same person as {all}, from another assignment. To settle it, put "
        "the right id on their row of the roster, in a column called `same as`"
    ),
    Kind.GROUP_WORK: "the work of the group {0}, filed under {1}",
    Kind.GROUP_DIVIDED: (
        "the group {0} handed in different notebooks ({rest}). To choose one for all "
        "its members, put its id on a member's row of the roster, in a column called "
        "`same as`"
    ),
    Kind.GROUP_UNKNOWN: (
        "handed in under the name {0}. If that is a group, name it in a column `group` "
        "of the roster"
    ),
    Kind.GROUP_MARKS_DIFFER: (
        "copies of the same work by the group {0} ({rest}) got different marks"
    ),
    Kind.DRAFT: (
        "the platform lists this as a draft that was never submitted, so it is left "
        "out of the upload. To accept it, submit it for them there, and give a new "
        "export"
    ),
    Kind.SAME_CASE: "their case is made from the same address as that of {all}",
    Kind.OTHER_ADDRESS: "their case is made from {0}, and the roster has {1}",
    Kind.NO_KEY: "the marker has no key for this case: {0}",
    Kind.TEST_STUDENT: "{0}: it is from the platform's test student",
    Kind.TWO_SUBMISSIONS: (
        "they handed in different notebooks, as {0} and as {rest}, and the first is "
        "shown. To choose, put its id on their row of the roster, in a column called "
        "`same as`"
    ),
    Kind.SET_ASIDE: "their work is filed under {0}, and {rest} is not used",
    Kind.REVISED_BUT_SET_ASIDE: (
        "`same as` names {0}, and they have handed in several versions as {rest}. See "
        "whether the latest of those should count"
    ),
    Kind.NOT_DOWNLOADED: (
        "the export says that they handed work in, and no download has it. Give a "
        "newer download"
    ),
    Kind.NEWER_ON_PLATFORM: (
        "the export has a later time than this work's, so the platform may hold a "
        "newer version. Give a newer download"
    ),
    Kind.ABSENT: "nothing handed in by {0}",
    Kind.STRANGERS: (
        "{n} submission(s) match nobody on the roster, and one may be theirs"
    ),
    Kind.REORDERED: "cells were put back in order",
    Kind.REJOINED: "a cell that was split inside a function was joined again",
    Kind.NO_METADATA: "cells had lost their metadata, and were recognised without it",
    Kind.DUPLICATED: "the cell {0} was duplicated or split",
    Kind.ANSWER_MISSING: "the answer cell {0} was missing",
    Kind.CELLS_RESTORED: "deleted cells were put back",
    Kind.RETYPED: "the cell {0} was turned back into code",
    Kind.TEXT_EDITED: "the text of {0} was edited, and may hold an answer",
    Kind.LOCKED_EDITED: "the locked cell {0} was edited, and has been restored",
    Kind.GATHERED: "written answers were gathered from neighbouring or copied cells",
    Kind.CODE_BESIDE_BLANK: "{0} is blank, but a code cell beside it may answer it",
    Kind.NEW_QUESTION: (
        "{0} was added to the assignment after the release that this notebook came from"
    ),
    Kind.CONFLICT_IN_CELL: (
        "a cell holds git's conflict markers (<<<<<<<), and so two versions of its text"
    ),
    Kind.TOO_SLOW: "{0} ran for more than {n} s",
    Kind.TOO_MUCH_MEMORY: "{0} used more than {n} MB of memory",
    Kind.TOO_MUCH_OUTPUT: "{0} printed more than {n} MB",
    Kind.KILLED_KERNEL: "{0} killed the kernel",
    Kind.BROKE_KERNEL: "{0} left the kernel unable to answer",
    Kind.OUT_OF_TIME: (
        "the notebook ran out of time, so later cells gave definitions only"
    ),
    Kind.DID_NOT_RUN: (
        "{0} got 0 because of an error ({1}) around the answer, which may itself be "
        "right"
    ),
    Kind.MISSING_PACKAGE: (
        "{0} got 0 because the grading machine lacks a package that it imports ({1}), "
        "and may itself be right"
    ),
    Kind.RIGHT_FURTHER_DOWN: (
        "{0} is wrong above its check (0 given), but a version further down passes"
    ),
    Kind.CHECKED_AT_END: "{0} needed cells further down, so it was checked at the end",
    Kind.RIGHT_AND_WRONG: (
        "{0} is defined more than once, right and wrong (the right one was credited)"
    ),
    Kind.OUTSIDE_ITS_CELL: "{0} was found outside its answer cell",
    Kind.NOT_GRADED: "this version has not been graded yet",
    Kind.OUTDATED: "the assignment has changed since this was graded",
    Kind.SCORED_BY_HAND: "it was scored by hand",
    Kind.HAND_SCORES_DROPPED: (
        "{0} was scored by hand, and a notebook that is blank or may be older is "
        "graded in its place. To keep the scores, enter them in formgrader. Then, or "
        "to accept this notebook's score, use --dismiss"
    ),
    Kind.GROUP_OTHER_FILES: (
        "the group also handed in other files, as {all}, which were not scored. If "
        "the scores stand, use --dismiss"
    ),
    Kind.TROUBLE: (
        "trouble on the grading machine stopped this notebook from being run ({0})"
    ),
    Kind.MARKED_BEFORE: "{0} was marked before its latest version was graded",
    Kind.WHICH_ANSWER: (
        "the answer to {0} has changed, and {1} does not say which version was marked. "
        "Mark it on a new marking page, or, if it was the latest, put {2} on its row, "
        "in a column called `answer`"
    ),
    Kind.NEW_FILES: (
        "other files have come since this was scored by hand. To score those, put {0} "
        "on each of their rows, in a column called `answer`"
    ),
    Kind.QUESTION_CHANGED: (
        "the question {0} or its rubric has changed since this was marked. Mark it "
        "again, or, if it still asks the same, add --reworded {0} to `rbmcourse grade`"
    ),
    Kind.POINTS_DISPUTED: (
        "markers gave different points ({rest}) to an item of {0}. Settle it on a new "
        "marking page"
    ),
    Kind.MARKERS_DISAGREE: (
        "markers disagree on {0} ({rest}). Settle it on a new marking page, in "
        "formgrader, or with a row that lists these scores in a column `replaces`, "
        "with spaces between"
    ),
    Kind.LATE: "late by {duration}",
    Kind.EXTENSION: "with an extension of {duration}",
    Kind.EXCUSED: "excused",
    Kind.UNCLEAR_EXCEPTION: "{all} may be meant for this work, and could not be used",
    Kind.NO_TIME: (
        "nothing says when this version was handed in, so it may be later than is "
        "counted. Give a newer export as --roster, or put a timestamp.txt beside it"
    ),
    Kind.ROUNDED_LATENESS: (
        "the export gives their lateness without its minutes, so it may be one day "
        "more than is counted. Give the due date, with --due"
    ),
    Kind.OLD_EXPORT: (
        "the export gives the time of their earlier work, so this version may be later "
        "than is counted. Give a newer export as --roster"
    ),
    Kind.LATE_RESUBMISSION: "this late version replaces one that was handed in on time",
    Kind.LEFT_TO_PLATFORM: (
        "the late rule was not applied, since the platform takes its own penalty off "
        "an uploaded score. Set the penalty and any extension there"
    ),
    Kind.ON_TIME_ON_PLATFORM: (
        "it came after the due date, but the platform counts it as on time"
    ),
    Kind.LATE_BY_DUE_ALONE: (
        "the platform does not call it late, so check that --due is the date that "
        "students were given"
    ),
    Kind.UNSEEN_ON_PLATFORM: "{0}",
    Kind.PENALTY: "late penalty of {n}",
    Kind.SCORE_CHANGED: "the score of unchanged work went from {n} to {m}",
    Kind.FORMAT_1: "{0}",
}


def sentence(note: Note, flagged: bool = True) -> str:
    names = [name or "an extra cell" for name in note.about]
    numbers = dict(zip("nm", (f"{number:g}" for number in note.numbers), strict=False))
    numbers["duration"] = duration(note.numbers[0]) if note.numbers else ""
    text = _SENTENCES[note.kind].format(
        *names, all=some(names), rest=some(names[1:]), **numbers
    )
    if note.kind == Kind.SCORED_BY_HAND and names:
        text += f", but for {', '.join(names)}"
    return REVIEW + text if note.review and flagged else text


def sentences(notes: Iterable[Note]) -> str:
    return " | ".join(map(sentence, notes))


def some(names: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    shown = separator.join(names[:most]) or "nothing"
    return (
        f"{shown}{separator}and {len(names) - most} more"
        if len(names) > most
        else shown
    )


def duration(seconds: float) -> str:
    """Such as "2 days 3 hours 5 minutes". Any part of a minute counts as one."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    days, hours = divmod(hours, 24)
    parts = []
    for count, unit in ((days, "day"), (hours, "hour"), (minutes, "minute")):
        if count:
            parts.append(f"1 {unit}" if count == 1 else f"{count} {unit}s")
    return " ".join(parts)
