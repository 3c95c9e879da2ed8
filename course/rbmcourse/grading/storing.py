"""Storing what was read about each submission: its attempts, and its times."""

from dataclasses import replace
from datetime import tzinfo

from rbmcourse.course_folder.folder import Folder
from rbmcourse.grading.gradebook import recording
from rbmcourse.grading.gradebook.opening import Records
from rbmcourse.grading.inputs.attempts import choose_in
from rbmcourse.grading.inputs.download import Download
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.reading import AssignmentReader, TermReader
from rbmcourse.grading.scoring.people.directory import lasting
from rbmcourse.grading.scoring.people.identity import exported_for
from rbmcourse.grading.scoring.submissions import latest, with_attempt
from rbmcourse.grading.times import read_time, to_utc


def known_students(records: Records, folder: Folder) -> dict[Student, str]:
    """Everyone in the course folder, with the path of their latest attempt."""
    students = {id: Student(id) for id in folder.everyone()}
    by_assignment = {
        name: records.gradebook(name).records for name in records.handed_in()
    }
    own = by_assignment.pop(folder.name, {})
    for others in by_assignment.values():
        for id, record in others.items():
            students[id] = lasting(record.student)
    students |= {id: record.student for id, record in own.items()}
    paths = {id: latest(record.attempts).path for id, record in own.items()}
    return {student: paths.get(id, "") for id, student in students.items()}


def store_download(own: AssignmentReader, download: Download, has_export: bool) -> None:
    """Add each attempt to its student's. The latest goes to course/submitted.

    `has_export` says whether the roster was given in this run, with the download.
    """
    for student, arrived in download.attempts.items():
        old = own.gradebook.record(student.id)
        exported = exported_for(student, own.roster)
        if has_export and not arrived.time:
            times = [hand_in.time for hand_in in exported if hand_in.time]
            arrived = replace(arrived, time=max(times, default=None))

        own.folder.enrol(student.id)
        before = own.on_file.get(student.id) or own.read_folder(student.id)
        attempts = with_attempt(old.attempts, before.attempt, arrived)
        is_latest = attempts[-1] is arrived and latest(attempts).matches(arrived)
        own.on_file[student.id] = before
        if arrived.work and is_latest:
            _file_notebook(own, download, student)

        record = replace(
            old,
            # A plain file's name says nothing new of them.
            student=student if student.platform else old.student,
            attempts=attempts,
            awaits_export=bool(exported) and not has_export,
        )
        if latest(attempts).unusable != latest(old.attempts).unusable:
            record = replace(record, reported=None, change=None)
        record = recording.with_export(record, arrived.version, exported, True)
        own.gradebook.store(record)
        own.gradebook.commit()


def _file_notebook(own: AssignmentReader, download: Download, student: Student) -> None:
    new = download.notebook_of(student)
    exchange_files = new.exchange_files
    if own.on_file[student.id].attempt.work == new.attempt.work:  # It keeps its time.
        old = choose_in(own.folder.submitted(student.id), own.appraiser)
        exchange_files = old.exchange_files | exchange_files
    own.folder.store_submission(student.id, new.data, exchange_files)
    own.on_file[student.id] = own.read_folder(student.id)


def store_times(own: AssignmentReader, has_export: bool) -> None:
    """Store what the export and each timestamp.txt say, since both will be replaced."""
    for student, submission in own.submissions().items():
        record = own.gradebook.record(student)
        exported = exported_for(record.student, own.roster)
        is_awaited = record.awaits_export and has_export
        record = recording.with_export(record, submission.version, exported, is_awaited)
        if is_awaited:
            record = replace(record, awaits_export=False)
        own.gradebook.store(recording.with_timestamp(record, submission))
    own.gradebook.commit()


def store_nbgrader_times(own: AssignmentReader, zone: tzinfo) -> None:
    """Give nbgrader the time in each graded submission's timestamp.txt."""
    has_row = own.gradebook.formgrader.submissions()
    for student, submission in own.submissions().items():
        if submission.work == own.gradebook.record(student).result.work:
            lost_its_time = own.folder.copy_exchange_files(student)
            time = read_time(submission.timestamp or "", zone)
            # Otherwise nbgrader's time stays: a teacher may have set it by hand.
            if (time or lost_its_time) and (submission.work or student in has_row):
                own.gradebook.formgrader.set_time(student, time and to_utc(time, zone))


def store_folders(reader: TermReader) -> None:
    """Store what was found in each folder, so that the next run need not open it."""
    for each in reader.readers.values():
        for student, record in each.gradebook.records.items():
            found = each.on_file.get(student)
            if found and found.attempt.work:
                each.gradebook.store(replace(record, on_file=found))
