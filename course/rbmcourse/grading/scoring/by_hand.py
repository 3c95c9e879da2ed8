"""Work that was scored by hand, such as a PDF, beside its owners' other submissions."""

from collections.abc import Iterator, Sequence

from rbmcourse.grading.edits import Field
from rbmcourse.grading.inputs.attempts import Attempt
from rbmcourse.grading.scoring.facts import Work
from rbmcourse.grading.scoring.submissions import is_later_than, latest
from rbmcourse.notebook.matching import Effort
from rbmcourse.notes import Kind, Note, note


def same_files(counted: Work, handed_in: Sequence[Work]) -> list[str]:
    """The ids of the submissions that hold the very files that were scored."""
    files = counted.submission.unusable
    alike = [each for each in handed_in if files and each.submission.unusable == files]
    return [each.record.student.id for each in alike]


def doubts(counted: Work, handed_in: Sequence[Work], is_group: bool) -> Iterator[Note]:
    """`handed_in` is all that the student or their group handed in."""
    if counted.submission.work:
        for work in handed_in:
            for scored in _scored_by_hand(work):
                if not _rightly_replaces(counted, work, scored):
                    yield note(Kind.HAND_SCORES_DROPPED, scored.path, review=True)
    elif is_group:
        others = [
            each.record.student.id
            for each in handed_in
            if each.submission.version != counted.submission.version
        ]
        if others:
            yield note(Kind.GROUP_OTHER_FILES, *others, review=True)


def _scored_by_hand(work: Work) -> list[Attempt]:
    scored = {edit.answer for edit in work.edits if edit.field == Field.MARK}
    unusable = {each.unusable: each for each in work.record.attempts if each.unusable}
    return [attempt for version, attempt in unusable.items() if version in scored]


def _rightly_replaces(counted: Work, work: Work, scored: Attempt) -> bool:
    """Whether the notebook has been worked on, and came after the scored files."""
    notebook = latest(counted.record.attempts)
    if notebook.effort == Effort.UNTOUCHED:
        return False
    is_older = is_later_than(scored, [notebook])
    if is_older is not None:
        return not is_older
    # With no times, it is the student's next upload, or the teacher put it there.
    return work is counted or not counted.record.student.platform
