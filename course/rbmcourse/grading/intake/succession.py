"""Whether what a download brings takes the place of what the course already holds for a student.

Newer work is never replaced by older work, or by none.
"""

from dataclasses import replace

from rbmcourse.grading.notes import Kind, Unusable, note
from rbmcourse.grading.values import Attempt, Effort, Receipt

_ZIP_CLOCK = 2  # A zip keeps dates to this many seconds.


def receive(
    receipt: Receipt, held: Attempt | None, new: Attempt | Unusable, once_held: bool = False
) -> tuple[Receipt, Attempt | None]:
    """The new receipt, and the attempt to file, if any. `once_held`: `new` has been replaced before."""
    if isinstance(new, Unusable):
        if not held:
            return Receipt(notes=new.notes), None
        return replace(receipt, refused=(note(Kind.KEPT_EARLIER, review=True), *new.notes)), None
    accepted = Receipt(new.work, new.path, new.stamp, new.saved, new.notes)
    if not held:
        return accepted, new
    newer = _is_newer(receipt, held, new)
    if new.work == held.work and newer is not False:
        if new.work == receipt.work and not newer:  # The same file again: what was said of it still holds.
            stamp, saved = receipt.stamp or new.stamp, receipt.saved or new.saved
            return replace(receipt, path=receipt.path or new.path, stamp=stamp, saved=saved), None
        return accepted, replace(new, slips=held.slips | new.slips)
    if new.work == receipt.work or newer is False:  # So a file placed by hand stays, too.
        return receipt, None
    if new.effort == Effort.UNTOUCHED < held.effort:
        return replace(receipt, refused=(note(Kind.KEPT_EARLIER, review=True), note(Kind.UNTOUCHED))), None
    if not newer and (once_held or new.saved < receipt.saved - _ZIP_CLOCK):
        return replace(receipt, refused=(note(Kind.KEPT_NEWER, new.path, review=True),)), None
    unsure = held.work != receipt.work or bool(new.stamp) != bool(receipt.stamp)
    if unsure and not (new.time and held.time):
        accepted = replace(accepted, notes=(*new.notes, note(Kind.REPLACED, new.path, review=True)))
    return accepted, new


def _is_newer(receipt: Receipt, held: Attempt, new: Attempt) -> bool | None:
    """None if neither the exchange nor the platform says."""
    if new.time and held.time and new.time != held.time:
        return new.time > held.time
    if new.stamp and len({("-" in stamp, bool(stamp)) for stamp in (new.stamp, receipt.stamp)}) == 1:
        return None if new.stamp == receipt.stamp else new.stamp > receipt.stamp
    return None
