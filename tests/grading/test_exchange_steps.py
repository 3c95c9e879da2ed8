"""Collecting from nbgrader's exchange, and returning feedback to it."""

import sys

import pytest
from nbgrader.exchange import ExchangeError

from rbmcourse.course_folder.settings import load_course
from rbmcourse.grading.nbgrader import plugins
from small_course import NAME, N, answered, configure, gradebook, write_folder
from support import grade_class

pytestmark = [
    pytest.mark.usefixtures("no_kernel"),
    pytest.mark.skipif(
        sys.platform == "win32", reason="nbgrader's exchange does not run on Windows"
    ),
]


def start(step, root, student="*"):
    course = load_course(root)
    course.assignment_id, course.student_id = NAME, student
    step(coursedir=course, config=course.config).start()


def submit(root, student, time):
    files = {
        N: answered(),
        "timestamp.txt": time.encode(),
        "submission_secret.txt": student.encode(),
    }
    write_folder(
        root / f"course/exchange/capacity/inbound/{student}+{NAME}+{time}+random", files
    )


@pytest.mark.parametrize(
    ("zone", "name", "hour"),
    [
        ("UTC", "EDT", 16),
        ("UTC", "CEST", 10),
        ("America/Chicago", "CDT", 17),
        ("Asia/Shanghai", "CST", 4),
    ],
)
def test_the_latest_is_collected_with_its_time_in_any_zone(
    small_course, zone, name, hour
):
    configure(small_course, f"c.Exchange.timezone = {zone!r}")
    for day in (1, 2):
        submit(small_course, "a", f"2026-07-0{day} 12:00:00.5 {name}")
    start(plugins.Collect, small_course)
    grade_class(small_course, NAME)
    with gradebook(small_course) as book:
        time = book.find_submission(NAME, "a").timestamp
    assert (time.day, time.hour) == (2, hour)


def test_releasing_feedback_fails_for_whoever_it_skips(small_course):
    for student in ("a", "no page"):
        submit(small_course, student, "2026-07-01 12:00:00 UTC")
    start(plugins.Collect, small_course)
    write_folder(small_course, {f"course/submitted/by mail/{NAME}/{N}": answered()})
    exchange_files = {
        path.name: path.read_bytes()
        for path in small_course.glob(f"course/submitted/a/{NAME}/*.txt")
    }
    write_folder(
        small_course / "course/feedback/a" / NAME,
        exchange_files | {f"{NAME}.html": b"For a."},
    )

    start(plugins.ReleaseFeedback, small_course, "a")
    for chosen, cause in [
        ("by mail", "did not come through"),
        ("*", "no page: no feedback has been"),
    ]:
        with pytest.raises(ExchangeError, match=cause):
            start(plugins.ReleaseFeedback, small_course, chosen)
    returned = small_course.glob("course/exchange/capacity/feedback/*")
    assert [path.read_bytes() for path in returned] == [b"For a."]
