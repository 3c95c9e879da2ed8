"""Lateness from each platform, extensions, excuses and dismissals.

Right work earns 2.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from note_kinds import flags, kinds
from rbmcourse.errors import CourseError
from rbmcourse.grading.platforms.brightspace import Brightspace
from rbmcourse.grading.times import read_due_date, to_utc
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    configure,
    download,
    feedback,
    grades,
    results,
    table,
)
from support import grade_class

pytestmark = pytest.mark.usefixtures("no_kernel")
DUE = "2027-01-20 23:59"
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be "
    "changed,Last modified (submission)\n"
)
FRENCH = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,La note "
    "peut être modifiée,Dernière modification (travail remis)\n"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann "
    "geändert werden,Zuletzt geändert (Abgabe)\n"
)
CANVAS = "Student,ID,SIS Login ID,Section,hw1_ridge (7)\nPoints Possible,,,,3.5\n"
ON_TIME = ("Submitted for grading -  - ", "Wednesday, 20 January 2027, 8:30 PM")
LATE = (
    "Submitted for grading - 2 hours 5 mins late -  - ",
    "Thursday, 21 January 2027, 2:04 AM",
)


@pytest.fixture
def root(small_course):
    configure(
        small_course,
        'c.LateSubmissionPlugin.penalty_method = "per_day"',
        'c.Course.time_zone = "America/Toronto"',
    )
    return small_course


def scores(root):
    return {student: row["score"] for student, row in grades(root).items()}


def notes(root, student):
    return grades(root)[student]["notes"]


def written(root, name, text):
    (root / name).write_text(text, encoding="utf-8")
    return root / name


def worksheet(root, *rows, header=WORKSHEET):
    lines = [
        f'Participant {n},S{n},s{n}@example.org,"{status}",,3.5,Yes,"{time}"'
        for n, (status, time) in enumerate(rows, 1)
    ]
    return written(root, "worksheet.csv", header + "\n".join(lines))


def moodle(count, proof="Mine."):
    return {
        f"S{n}_{n}_assignsubmission_file/{N}": answered(proof=proof)
        for n in range(1, count + 1)
    }


def blackboard(user, time, proof="Mine."):
    return {f"hw1_ridge_{user}_attempt_2027-01-{time}_{N}": answered(proof=proof)}


@pytest.mark.parametrize(
    ("header", "status", "time", "lateness", "score"),
    [
        (WORKSHEET, *LATE, "2 hours 5 minutes", "1.8"),
        (
            WORKSHEET,
            "Submitted for grading - Graded - 2 days 3 hours late",
            "Saturday, 23 January 2027, 2:59 AM",
            "2 days 3 hours",
            "1.4",
        ),
        (
            FRENCH,
            "Remis pour évaluation - En retard de 1 jour 2 heures -  - ",
            "vendredi 22 janvier 2027, 01:59",
            "1 day 2 hours",
            "1.6",
        ),
        (
            GERMAN,
            "Zur Bewertung abgegeben - 5 Minuten zu spät",
            "Donnerstag, 21. Januar 2027, 00:04",
            "5 minutes",
            "1.8",
        ),
    ],
)
@pytest.mark.parametrize("due", ["", DUE])
def test_moodle_says_how_late(root, header, status, time, lateness, score, due):
    download(
        root, moodle(1), roster=worksheet(root, (status, time), header=header), due=due
    )
    assert scores(root) == {"S1_1": score}
    report = (results(root) / "report.html").read_text(encoding="utf-8")
    for page in (notes(root, "S1_1"), feedback(root, "S1_1"), report):
        assert f"late by {lateness}" in page.lower() and "CHECK" not in page


def is_final(root, student):
    totals = table(root / "course/results/totals.csv")
    return "NOT FINAL" not in totals[student]["notes"]


def test_a_status_of_whole_days_may_hide_minutes_so_the_due_date_is_asked_for(root):
    row = ("Submitted for grading - 1 day late", "Friday, 22 January 2027, 12:30 AM")
    download(root, moodle(1), roster=worksheet(root, row), autograded_only=True)
    assert not is_final(root, "S1_1") and "--due" in notes(root, "S1_1")
    grade_class(root, NAME, due=DUE)
    assert is_final(root, "S1_1") and scores(root) == {"S1_1": "1.6"}


@pytest.mark.parametrize("is_mail_first", [True, False])
def test_a_late_upload_does_not_date_the_same_work_that_came_by_mail(
    root, is_mail_first
):
    arrivals = [{"s1@example.org.ipynb": answered(proof="Mine.")}, moodle(1)]
    for files in arrivals if is_mail_first else arrivals[::-1]:
        download(
            root, files, roster=worksheet(root, LATE), due=DUE, autograded_only=True
        )
    (student,) = scores(root)
    assert not is_final(root, student)
    grade_class(root, NAME, dismiss=[student])
    assert is_final(root, student) and scores(root) == {student: "2"}


def test_moodles_extensions_hold_and_a_later_due_date_forgives(root):
    extended = (
        "Submitted for grading - Extension granted until: Monday, 25 January 2027, "
        "11:59 PM",
        "Sunday, 24 January 2027, 9:00 AM",
    )
    download(root, moodle(3), roster=worksheet(root, ON_TIME, LATE, extended), due=DUE)
    assert list(scores(root).values()) == ["2", "1.8", "2"]
    grade_class(root, NAME, due="2027-01-21")
    assert list(scores(root).values()) == ["2", "2", "2"]


def test_a_moodle_with_no_due_date_goes_by_ours(root):
    download(
        root, moodle(2), roster=worksheet(root, ON_TIME, (ON_TIME[0], LATE[1])), due=DUE
    )
    assert list(scores(root).values()) == ["2", "1.8"]


def test_an_old_worksheet_does_not_date_new_work(root):
    download(root, moodle(2), roster=worksheet(root, ON_TIME, LATE))
    download(root, moodle(2, "Rewritten."))
    assert list(scores(root).values()) == ["2", "1.8"]
    assert all(Kind.OLD_EXPORT in flags(row["notes"]) for row in grades(root).values())
    later = (
        "Submitted for grading - 1 day 1 hour late",
        "Friday, 22 January 2027, 12:59 AM",
    )
    grade_class(root, NAME, roster=worksheet(root, later, later))
    assert list(scores(root).values()) == ["1.6", "1.6"]
    assert Kind.LATE_RESUBMISSION in flags(notes(root, "S1_1"))
    assert "replaces" not in notes(root, "S2_2") and "export" not in notes(root, "S2_2")


def test_blackboard_in_the_courses_zone(root):
    files = blackboard("just", "20-23-59-59") | blackboard("late", "21-00-00-10")
    files |= blackboard("again", "19-10-00-00") | blackboard(
        "again", "22-10-00-00", "New."
    )
    files |= blackboard("same", "19-10-00-00") | blackboard("same", "22-10-00-00")
    assert "there is no due date" in download(root, files)
    assert "Due on Wednesday 2027-01-20 at 23:59 EST" in grade_class(
        root, NAME, due="2027-01-21 04:59 UTC"
    )
    assert scores(root) == {"just": "2", "late": "1.8", "again": "1.6", "same": "2"}
    assert Kind.LATE_RESUBMISSION in flags(notes(root, "again"))
    grade_class(root, NAME)
    assert scores(root)["late"] == "1.8"
    grade_class(root, NAME, due="none")
    assert scores(root)["late"] == "2"


def test_lateness_shows_with_no_rule_and_nobody_is_flagged_for_no_time(small_course):
    download(
        small_course,
        blackboard("ada", "23-23-59-00") | {"bo.ipynb": answered()},
        due=DUE,
    )
    assert scores(small_course) == {"ada": "2", "bo": "2"}
    assert (notes(small_course, "ada"), notes(small_course, "bo")) == (
        "late by 3 days",
        "",
    )


@pytest.mark.parametrize(
    "date",
    [
        "Jan 30, 2026 830 PM",
        "Jan 30, 2026 8:30 PM",
        "Jan 30, 2026 8_30 p.m.",
        "30 janv. 2026 20 h 30",
        "30 janvier 2026 20h30",
        "30. Januar 2026 2030",
        "30 de enero de 2026 2030",
        "30 jan 2026 20.30",
        "2026-01-30 2030",
    ],
)
def test_brightspace_dates(date):
    assert (
        Brightspace().stamp(f"1-2 - Ada Ames - {date}").endswith("2026-01-30-20-30-00")
    )


def test_brightspace_with_no_time_or_no_known_month_is_flagged(root):
    dates = {
        "1-9 - A A": "Jan 21, 2027 1201 AM",
        "2-9 - B B": "Jan 25, 2027",
        "3-9 - C C": "Zzz 25, 2027 830 PM",
    }
    download(
        root,
        {f"{who} - {date}/{N}": answered() for who, date in dates.items()},
        due=DUE,
    )
    assert notes(root, "A A_1").startswith(
        "late by 2 minutes | late penalty of 0.2 | Special Access"
    )
    assert all(Kind.NO_TIME in flags(notes(root, id)) for id in ("B B_2", "C C_3"))


def test_canvas_is_never_charged_twice(root):
    export = written(
        root, "export.csv", f"{CANVAS}Ada,1,ada,A,\nBo,2,bo,A,\nCy,3,cy,A,EX"
    )
    download(
        root,
        {f"ada_1_1000_{N}": answered(), f"bo_2_1001_{N}": answered()},
        roster=export,
        due=DUE,
    )
    download(root, {f"ada_LATE_1_2000_{N}": answered(proof="New.")})
    assert scores(root) == {"ada_1": "2", "bo_2": "2", "cy": ""} and not notes(
        root, "bo_2"
    )
    assert Kind.LEFT_TO_PLATFORM in flags(
        notes(root, "ada_1")
    ) and Kind.LATE_RESUBMISSION in kinds(notes(root, "ada_1"))
    assert (
        "marked it late" in feedback(root, "ada_1")
        and grades(root)["cy"]["status"] == "excused"
    )
    written(
        root, f"course/submitted/ada_1/{NAME}/timestamp.txt", "2027-01-21 12:00 -0500"
    )
    grade_class(root, NAME, autograded_only=True)
    assert scores(root)["ada_1"] == "1.8"
    assert (
        table(results(root) / "upload.csv", "Student")["Ada"]["hw1_ridge (7)"] == "3.50"
    )


def test_a_hand_made_penalty_outlasts_a_resubmission(root):
    download(root, {"ada.ipynb": answered()}, due=DUE)
    written(
        root, f"course/submitted/ada/{NAME}/timestamp.txt", "2027-01-22 12:00 -0500"
    )
    grade_class(root, NAME)
    download(root, {"ada.ipynb": answered(proof="Later still.")})
    assert scores(root) == {"ada": "1.6"} and Kind.NO_TIME in flags(notes(root, "ada"))


def test_extensions_and_excuses_as_a_spreadsheet_saves_them(root):
    rows = [
        "Exceptions;;;",
        "",
        "Student;Assignment;Days;Reason",
        "S1@Example.org;HW1_Ridge;0,5;flu",
        "S2_2;hw1_ridge;Excused;",
        "s3@example.org;hw1_ridge;excusé;",
        "zed;hw1_ridge;1;",
        "S1_1;hw9;1;",
    ]
    (root / "course/exceptions.csv").write_text("\n".join(rows), encoding="cp1252")
    said = download(
        root,
        moodle(2),
        roster=worksheet(root, LATE, LATE, ("No submission", "-")),
        autograded_only=True,
    )
    assert [(row["status"], row["score"]) for row in grades(root).values()] == [
        ("graded", "2"),
        ("excused", ""),
        ("excused", ""),
    ]
    assert (
        "row 7: 'zed' matches nobody" in said
        and "row 8: there is no assignment 'hw9'" in said
    )
    assert "excuse them on the platform: S2; S3" in said
    assert list(table(results(root) / "upload.csv", "Full name")) == ["S1"]
    assert "You are excused" in feedback(root, "S2_2") and "flu" not in feedback(
        root, "S1_1"
    )


def test_an_excuse_goes_to_canvas(root):
    written(
        root,
        "course/exceptions.csv",
        "student,assignment,days,reason\nbo,hw1_ridge,excused,",
    )
    download(
        root,
        {f"ada_1_1000_{N}": answered()},
        roster=written(root, "export.csv", f"{CANVAS}Ada,1,ada,A,\nBo,2,bo,A,"),
    )
    assert table(results(root) / "upload.csv", "Student")["Bo"]["hw1_ridge (7)"] == "EX"


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        (
            "exceptions.csv",
            "student,assignment,days\nada,hw1_ridge,two",
            "row 2: `days` is 'two'",
        ),
        (
            "exceptions.csv",
            "student,assignment,days,reason\nada,hw1_ridge,1,5,flu",
            "a comma",
        ),
        ("exceptions.csv", "student,days\nada,2", "one column called assignment"),
        ("nbgrader_config.py", "c.Course.time_zone = 'Toronto'", "America/Toronto"),
        (
            "nbgrader_config.py",
            "c.Course.timezone = 'UTC'",
            "c.Course.timezone, which does not exist",
        ),
        (
            "nbgrader_config.py",
            "c.Course.weights = {'hw1': 1}",
            "'hw1', which is no assignment",
        ),
        ("nbgrader_config.py", "c.Course.weights = {'hw1_ridge': 'a lot'}", "is wrong"),
    ],
)
def test_bad_input_is_refused_before_any_work(root, file, text, complaint):
    with (root / "course" / file).open("a", encoding="utf-8") as stream:
        stream.write(text)
    with pytest.raises(CourseError, match=complaint):
        download(root, {"ada.ipynb": answered()})
    assert not list(root.glob("course/submitted/*"))


@pytest.mark.parametrize(
    "text",
    [
        "2027-07-20 23:59",
        "2027-07-20",
        "20 July 2027",
        "July 20, 2027 11:59 pm",
        "20 juillet 2027 23h59",
        "20/07/2027 23:59",
        "2027-07-21T03:59Z",
        "Tuesday, July 20th, 2027 at 11.59 p.m. EDT",
        "2027-07-21 05:59 UTC+2",
        "2027-07-21 05:59 Europe/Paris",
    ],
)
def test_due_dates(text):
    assert to_utc(read_due_date(text), ZoneInfo("America/Toronto")) == datetime(
        2027, 7, 21, 3, 59
    )


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/2027", "Friday", "20 July", "tomorrow", "2027-02-30", "2027-13-01"),
        *("2027-01-20 17", "2027-01-20 midnight", "2027-01-20 evening", "2027-W03"),
        *("Friday 20 Jan 2027", "2027-01-20 23:59 AoE", "2027-01-20 EST"),
    ],
)
def test_unclear_due_dates(text):
    with pytest.raises(CourseError, match="not one clear date"):
        read_due_date(text, UTC)


def test_a_dismissed_flag_stays_down_until_there_is_news(root):
    download(root, {"ada.ipynb": answered(), "bo.ipynb": answered(), "cy.ipynb": b""})
    assert "Needing your attention: 1" in grade_class(root, NAME, dismiss=["Ada", "cy"])
    grade_class(root, NAME)
    assert notes(root, "ada").startswith("nothing says when") and "CHECK" in notes(
        root, "bo"
    )
    download(root, {"ada.ipynb": answered(proof="New.")})
    assert "CHECK" in notes(root, "ada")
    with pytest.raises(CourseError, match="'zed' is not an id"):
        grade_class(root, NAME, dismiss=["bo", "zed"])
    assert "CHECK" in notes(root, "bo")
    assert "attention" not in grade_class(root, NAME, dismiss=["all"])


@pytest.mark.parametrize("clock", ["12h", "noon", "12.00", "12 pm", "à 12 h 00"])
def test_the_hour_of_a_due_date_is_never_dropped(clock):
    assert read_due_date(f"2027-01-20 {clock}") == datetime(2027, 1, 20, 12)


def test_an_override_holds_whatever_the_classmates_did(root):
    header = WORKSHEET.replace("\n", ",Due date\n")
    row = (
        'Participant 1,S1,s1@example.org,Submitted for grading,,3.5,Yes,"Sunday, 24 '
        'January 2027, 9:00 AM","{} January 2027, 11:59 PM"'
    )
    for due, score in (("Friday, 22", "1.6"), ("Monday, 25", "2")):
        sheet = written(root, "sheet.csv", header + row.format(due))
        download(root, moodle(1), roster=sheet, due=DUE)
        assert scores(root) == {"S1_1": score}


def test_a_worksheet_that_is_newer_than_the_download_charges_nothing(root):
    download(root, moodle(1), roster=worksheet(root, ON_TIME), due=DUE)
    grade_class(root, NAME, roster=worksheet(root, LATE))
    assert scores(root) == {"S1_1": "2"} and Kind.NEWER_ON_PLATFORM in kinds(
        notes(root, "S1_1")
    )
    download(root, moodle(1))
    assert (scores(root), notes(root, "S1_1")) == ({"S1_1": "2"}, "")
    download(root, moodle(1, "Rewritten."))
    assert scores(root) == {"S1_1": "1.8"}


@pytest.mark.parametrize(
    ("stamp", "score"),
    [
        ("2027-01-20 23:59:40", "2"),
        ("2027-01-21 04:59:40.5 UTC", "2"),
        ("2027-01-21 00:00", "1.8"),
    ],
)
def test_a_timestamp_has_the_courses_zone_and_its_whole_minute(root, stamp, score):
    files = {f"ada/{NAME}/{N}": answered(), f"ada/{NAME}/timestamp.txt": stamp.encode()}
    download(root, files, due=DUE)
    assert scores(root) == {"ada": score}


def test_an_anonymous_student_is_not_charged_past_an_unused_extension(root):
    rows = "student,assignment,days\nbo@example.org,hw1_ridge,2"
    written(root, "course/exceptions.csv", rows)
    sheet = WORKSHEET + f'Participant 1,,,"{LATE[0]}",,3.5,Yes,"{LATE[1]}"'
    files = {f"Participant_1_assignsubmission_file/{N}": answered()}
    roster = written(root, "sheet.csv", sheet)
    said = download(root, files, roster=roster, autograded_only=True)
    assert "no score is final" in said and "row 2 may be" in notes(
        root, "Participant_1"
    )


def test_the_same_pdf_again_keeps_its_time_and_its_score(root):
    def pdf(day):
        return {f"hw_ada_attempt_2027-01-{day}-10-00-00_scan.pdf": b"%PDF"}

    download(root, pdf(20), due=DUE)
    marks = written(root, "marks.csv", "student,question,score\nada,proof,1")
    grade_class(root, NAME, marks=[marks])
    download(root, pdf(22))
    assert scores(root) == {"ada": "1"} and "CHECK" not in notes(root, "ada")


def test_an_email_never_takes_the_time_of_an_upload(root):
    files = {"S1_1_assignsubmission_file/scan.pdf": b"%PDF"}
    download(root, files, roster=worksheet(root, ON_TIME), due=DUE)
    download(root, {"s1@example.org.ipynb": answered()})
    assert Kind.NO_TIME in flags(notes(root, "S1_1"))


def attempt(who, day, name="scan.pdf"):
    return f"hw_{who}_attempt_2027-01-{day}-10-00-00_{name}"


def score_by_hand(root, who, **options):
    marks = written(root, "marks.csv", f"student,question,score\n{who},proof,1")
    return grade_class(root, NAME, marks=[marks], **options)


def test_the_same_pdf_twice_in_one_download_keeps_its_first_time(root):
    download(root, {attempt("ada", 20): b"%PDF", attempt("ada", 23): b"%PDF"}, due=DUE)
    score_by_hand(root, "ada")
    assert scores(root) == {"ada": "1"}


@pytest.mark.parametrize("named", ["ada", "bo"])
@pytest.mark.parametrize("again", [b"%PDF", b"%PDF, another"])
def test_a_groups_pdf_keeps_its_first_time_whoever_is_named(root, named, again):
    roster = written(root, "roster.csv", "id,group\nada,A\nbo,A")
    files = {attempt("ada", 20): b"%PDF", attempt("bo", 23): again}
    download(root, files, due=DUE, roster=roster, groups=True)
    score_by_hand(root, named)
    if again == b"%PDF":
        assert scores(root) == {"ada": "1", "bo": "1"}
    for student in ("ada", "bo"):
        assert (Kind.GROUP_OTHER_FILES in kinds(notes(root, student))) == (
            again != b"%PDF"
        )


@pytest.mark.parametrize(
    ("who", "day", "is_blank", "is_held"),
    [
        ("ada", 19, True, True),
        ("bo", 17, True, True),
        ("ada", 17, False, True),
        ("bo", 17, False, True),
        ("ada", 19, False, False),
        ("bo", 19, False, False),
    ],
)
def test_only_later_work_sets_scores_by_hand_aside_without_a_word(
    root, who, day, is_blank, is_held
):
    roster = written(root, "roster.csv", "id,group\nada,A\nbo,A")
    download(root, {attempt("ada", 18): b"%PDF"}, due=DUE, roster=roster, groups=True)
    score_by_hand(root, "ada", autograded_only=True)
    blank = (root / "assignments/release" / NAME / N).read_bytes()
    download(root, {attempt(who, day, N): blank if is_blank else answered()})
    totals = table(root / "course/results/totals.csv")
    for student in ("ada", "bo"):
        assert ("NOT FINAL" in str(totals[student])) == is_held
