"""The round trip with each platform.

Downloads and exports are synthetic, in the platforms' formats.
"""

import csv
import io
import zipfile

import pytest

from note_kinds import flags, kinds
from rbmcourse.grading.inputs import attempts, files
from rbmcourse.grading.inputs.columns import columns_meant
from rbmcourse.grading.inputs.roster import read_roster
from rbmcourse.grading.inputs.students import sort_by_student
from rbmcourse.grading.outputs import publish, upload
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.facts import Work
from rbmcourse.grading.scoring.grades import Status
from rbmcourse.grading.scoring.submission_record import SubmissionRecord
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.notes import Kind
from rbmcourse.runner.results import QuestionResult, Result
from rbmcourse.wording import sentences
from small_course import NAME, N, write_zip
from term_facts import assignment, term

MOODLE = (
    "Identifier,Full name,Email address,Grade,Maximum grade,Grade "
    "can be changed,Last modified (grade),Feedback comments"
)
FRENCH = (
    "Identifiant,Nom complet,Note,Note maximale,La note peut "
    "être modifiée,Dernière modification (note),Texte en ligne"
)
CANVAS = """Student;ID;SIS Login ID;Section;Quiz 1 (5);Lab work (6);Final Score
;;;;;Manual Posting;
    Points Possible;;;;5,00;20,00;(read only)
"Un, Élève";11;e1;A;4,50;;90
"Deux, Élève";12;e2;A;;3,00;
"Trois, Élève";13;e3;A;;EX;
"Student, Test";99;t;A;;;"""


def worksheet(*people, header=MOODLE, extra=""):
    rows = [
        f"Participant {n},{name},{mail},,100.00,Yes,-,- "
        f"kept{''.join(f',{x}' for x in more)}"
        for n, name, mail, *more in people
    ]
    return "\n".join([header + extra, *rows])


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/{N}"


class Trip:
    """From names in a zip and an export to what goes back, with every submission
    getting 8 out of 10.
    """

    def __init__(
        self, folder, names, export, column="", groups=False, encoding="utf-8-sig"
    ):
        (folder / "export.csv").write_text(export, encoding=encoding)
        roster = read_roster(folder / "export.csv")
        with files.listing(
            write_zip(folder / "in.zip", dict.fromkeys(names, b""))
        ) as found:
            self.bundles, _ = sort_by_student(found, NAME, {}, roster=roster)
        work = {
            s.id: Work(
                SubmissionRecord(
                    s, result=Result(s.id, {"q": QuestionResult(0.8, s.id)})
                ),
                Submission(s.id, tuple(bundle.notes)),
            )
            for s, bundle in self.bundles.items()
        }
        facts = assignment(NAME, work, roster, is_group_work=groups)
        called = term(facts).grades[NAME]
        self.people = {s.student.id: s for s in called}
        (folder / "feedback").mkdir(exist_ok=True)
        for s in called:
            (folder / "feedback" / f"{s.student.id}.html").write_text(
                s.source, encoding="utf-8"
            )
        publish.withdraw(folder)
        self.said = "\n".join(
            upload.for_platform(
                folder, called, 10, roster, columns_meant(roster, NAME, column)
            )
        )
        filled, archive = folder / "upload.csv", folder / "feedback.zip"
        self.upload = filled.exists() and list(
            csv.reader(io.StringIO(filled.read_text(encoding="utf-8-sig")))
        )
        self.zip = archive.exists() and sorted(
            zipfile.ZipFile(io.BytesIO(archive.read_bytes())).namelist()
        )

    def notes(self, student):
        return sentences(self.people[student].notes)


@pytest.mark.parametrize(
    ("name", "student"),
    [
        (f"anon_Qx7Tb_2084_{N}", Student("anon_Qx7Tb", "", "canvas")),
        (f"LATE_anon_48271_2084_{N}", Student("anon_48271", "", "canvas")),
        (
            f"lab2_3_340934_208490281_{N}",
            Student("lab2_3_340934", "lab2_3", "canvas", "340934"),
        ),
        (
            f"lab2_3_LATE_340934_208490281_{N}",
            Student("lab2_3_340934", "lab2_3", "canvas", "340934"),
        ),
        (
            "li_wei2_340934_208490281_410231_2026_a.ipynb",
            Student("li_wei2_340934", "li_wei2", "canvas", "340934"),
        ),
        (moodle("Teilnehmerin", 7), Student("Teilnehmerin_7", "", "moodle", "7")),
        (
            f"Default group_assignsubmission_file_{N}",
            Student("Default group", "Default group", "moodle"),
        ),
        (f"Devoir n°1_e1_Tentative_2026-01-30-20-30-10_{N}", Student("e1")),
        (
            f"15-35 - Élève Un-Deux - Jan 30, 2026 830 PM/{N}",
            Student("Élève Un-Deux_15", "Élève Un-Deux", "brightspace", "15"),
        ),
        (
            "15-35 - 00410231 - Élève Un- 30 janv. 2026 20:30 - a - b.ipynb",
            Student("Élève Un_15", "Élève Un", "brightspace", "15"),
        ),
        (
            f"9-35 - Team 1 - Élève Un - Jan 30, 2026 830 PM/{N}",
            Student("Team 1_9", "Team 1", "brightspace", "group 9"),
        ),
    ],
)
def test_whose_file(tmp_path, name, student):
    with files.listing(write_zip(tmp_path / "in", {name: b""})) as found:
        assert list(sort_by_student(found, NAME, {})[0]) == [student]


def test_brightspace_attempts_are_in_the_order_of_their_dates():
    dates = [
        "Jan 30, 2026 1205 AM",
        "Jan 30, 2026 930 AM",
        "Jan 30, 2026 10:15 PM",
        "2 févr. 2026 800",
        "Apr 1, 2026 100 PM",
    ]
    stamps = [
        attempts.stamp(files.File((f"1-2 - A B - {date}", N), 0, 0, None))
        for date in dates
    ]
    assert all(stamps) and stamps == sorted(set(stamps))


def test_moodle_gets_its_own_worksheet_back_on_its_own_scale(tmp_path):
    export = worksheet((7, "Élève O'Un", "a@x"), (8, "Élève Deux", "b@x"))
    trip = Trip(tmp_path, [moodle("Élève OUn", 7)], export)
    assert trip.upload == [
        MOODLE.split(",")[:-1],  # Without the comments, which it would erase.
        ["Participant 7", "Élève O'Un", "a@x", "80.00", "100.00", "Yes", "-"],
    ]
    assert (
        trip.zip == ["Élève OUn_7_assignsubmission_file_/feedback.html"]
        and "Allow updating" in trip.said
    )


def test_a_french_worksheet_keeps_its_language_and_students_text_stays_text(tmp_path):
    trip = Trip(
        tmp_path,
        [moodle("Élève Un", 7)],
        f'{FRENCH}\nParticipant7,Élève Un,,"20,00",Non,-,=1+1',
    )
    assert trip.upload == [
        FRENCH.split(","),
        ["Participant7", "Élève Un", "16.00", "20,00", "Non", "-", "'=1+1"],
    ]
    assert "locked" in trip.said


def test_another_assignments_worksheet_is_not_filled_in(tmp_path):
    trip = Trip(tmp_path, [moodle("Élève Un", 7)], worksheet((70, "Élève Un", "a@x")))
    assert not trip.upload and "another assignment's" in trip.said


def test_anonymous_work_is_matched_by_its_number(tmp_path):
    trip = Trip(
        tmp_path,
        [moodle("Participant", 7), moodle("Participant", 8)],
        worksheet((8, "", ""), (7, "", "")),
    )
    assert [(row[0], row[3]) for row in trip.upload[1:]] == [
        ("Participant 8", "80.00"),
        ("Participant 7", "80.00"),
    ]


def test_a_groups_number_is_never_taken_for_a_persons(tmp_path):
    people = [
        (1, "A Un", "a@x", "Team_B"),
        (2, "B Deux", "b@x", "Team_B"),
        (871, "C Trois", "c@x", "Team C"),
    ]
    trip = Trip(tmp_path, [moodle("Team B", 871)], worksheet(*people, extra=",Group"))
    assert [row[0] for row in trip.upload[1:]] == ["Participant 1", "Participant 2"]
    assert trip.zip == ["Team B_871_assignsubmission_file_/feedback.html"]
    assert trip.people["C Trois_871"].status == Status.MISSING
    without_groups = Trip(
        tmp_path, [moodle("Team B", 871)], worksheet(*(p[:3] for p in people))
    )
    assert not without_groups.upload and Kind.NOT_ON_ROSTER in kinds(
        without_groups.notes("Team B_871")
    )


def test_a_group_column_shares_the_work_only_at_the_teachers_word(tmp_path):
    names = ["a.ipynb", "c.ipynb", "d.ipynb", "f.ipynb"]
    roster = "id,Group\na,1\nb,1\nc,2\nd,2\ne,2\nf,-\ng,-\nh,"
    alone = Trip(tmp_path, names, roster)
    assert {id for id, s in alone.people.items() if s.score} == set(
        "acdf"
    ) and not alone.notes("c")
    trip = Trip(tmp_path, names, roster, groups=True)
    assert {id for id, s in trip.people.items() if s.score} == set("abcdf")
    assert trip.people["b"].source == "a" and Kind.GROUP_DIVIDED in flags(
        trip.notes("e")
    )


def test_moodles_tutorial_groups_share_nothing(tmp_path):
    people = [(1, "A Un", "a@x", "Tuesday"), (2, "B Deux", "b@x", "Tuesday")]
    trip = Trip(tmp_path, [moodle("A Un", 1)], worksheet(*people, extra=",Group"))
    assert [row[0] for row in trip.upload[1:]] == ["Participant 1"]


def test_a_moodle_draft_is_flagged_and_left_out(tmp_path):
    people = [
        (1, "A Un", "a@x", "Draft (not submitted)"),
        (2, "B Deux", "b@x", "Submitted for grading"),
    ]
    trip = Trip(
        tmp_path,
        [moodle("A Un", 1), moodle("B Deux", 2)],
        worksheet(*people, extra=",Status"),
    )
    assert [row[0] for row in trip.upload[1:]] == ["Participant 2"] and len(
        trip.zip
    ) == 1
    assert Kind.DRAFT in flags(trip.notes("A Un_1")) and not trip.notes("B Deux_2")


def test_anonymous_work_on_canvas_gets_advice_and_no_empty_file(tmp_path):
    trip = Trip(tmp_path, [f"anon_Qx7Tb_2084_{N}"], CANVAS, column="lab")
    assert not trip.upload and "anonymous" in trip.said and "same as" in trip.said


def test_the_test_student_and_a_row_of_sums_are_nobody(tmp_path):
    names = [f"unélève_11_901_{N}", f"studenttest_99_902_{N}"]
    trip = Trip(tmp_path, names, CANVAS + "\nTotal;;;;4,50;3,00;", column="lab")
    assert set(trip.people) == {"unélève_11", "e2", "e3"}


@pytest.mark.parametrize(
    "maximum", ["1,000", "1,000.00", "1.000,00", "1 000,00", "1000"]
)
def test_a_thousand_points_are_not_one(tmp_path, maximum):
    export = CANVAS.replace("20,00", maximum)
    assert (
        Trip(tmp_path, [f"unélève_11_901_{N}"], export, column="lab").upload[-1][-1]
        == "800.00"
    )


def test_canvas_gets_one_column_and_no_blank_grade(tmp_path):
    names = [f"unélève_11_901_{N}", f"troisélève_13_903_{N}"]
    unsure = Trip(tmp_path, names, CANVAS)
    assert not unsure.upload and "--column" in unsure.said and "Lab work" in unsure.said
    trip = Trip(tmp_path, names, CANVAS, column="lab")
    assert trip.upload == [
        ["Student", "ID", "SIS Login ID", "Section", "Lab work (6)"],
        ["Points Possible", "", "", "", "20,00"],
        ["Un, Élève", "11", "e1", "A", "16.00"],
    ]
    assert (
        "excused" in trip.said and "SpeedGrader" in trip.said and len(trip.people) == 3
    )
    assert (
        Trip(tmp_path, names, CANVAS.replace("Lab work", "Homework 1: Ridge")).upload[
            2
        ][-1]
        == "16.00"
    )


@pytest.mark.parametrize(
    "export",
    [
        "Lab (6),Section,ID,Student\n20,,,Points Possible\n,A,11,Élève Un",
        "Student,ID,Lab (6)\nPoints Possible,,20.0\nAnother Name,11.0,",
        "LAST NAME,FIRST NAME,USERNAME,LAB POINTS GRADE <NUMERIC "
        "MAXPOINTS:20>,END-OF-LINE INDICATOR\n"
        "Un,Élève,#e1,,#",
    ],
)
def test_an_export_that_was_rearranged_is_still_filled_in(tmp_path, export):
    name = (
        f"1-35 - Élève Un - Jan 30, 2026 830 PM/{N}"
        if "#" in export
        else f"unélève_11_901_{N}"
    )
    trip = Trip(tmp_path, [name], export, column="Lab")
    assert "16.00" in trip.upload[-1] and len(trip.people) == 1


def test_a_canvas_group_with_no_group_column_is_flagged(tmp_path):
    assert Kind.GROUP_UNKNOWN in kinds(
        Trip(tmp_path, [f"teamb_11_901_{N}"], CANVAS).notes("teamb_11")
    )


def test_blackboards_utf16_export_says_where_the_title_ends(tmp_path):
    export = (
        "Last Name\tFirst Name\tUsername\tHomework {} [Total Pts: "
        "20 Score] |66\nUn\tÉlève\te_un_2\tNeeds Grading"
    )
    name = f"HW_1_e_un_2_attempt_2026-01-30-20-30-10_{N}"
    trip = Trip(tmp_path, [name], export.format(1), encoding="utf-16")
    assert trip.upload[0][3].endswith("|66") and trip.upload[1] == [
        "Un",
        "Élève",
        "e_un_2",
        "16.00",
    ]
    assert not Trip(tmp_path, [name], export.format(2), encoding="utf-16").upload


def test_brightspace_namesakes_wait_for_the_teacher(tmp_path):
    header = (
        "Username,Last Name,First Name,HW Points Grade <Numeric "
        "MaxPoints:5 Weight:10>,End-of-Line Indicator,Same as"
    )
    folders = [
        f"{n}-35 - {name} - Jan 30, 2026 830 PM"
        for n, name in [(1, "A Un"), (2, "Same Name"), (3, "Same Name")]
    ]
    export = header + "\n#a,Un,A,,#,\n#s1,Name,Same,,#,{}\n#s2,Name,Same,,#,{}"
    trip = Trip(
        tmp_path, [f"{folder}/{N}" for folder in folders], export.format("", "")
    )
    assert trip.upload[1:] == [["#a", "4.00", "#"]] and "same as" in trip.notes(
        "Same Name_2"
    )
    assert trip.zip == [f"{folder}/feedback.html" for folder in folders]
    trip = Trip(
        tmp_path,
        [f"{folder}/{N}" for folder in folders],
        export.format("Same Name_3", "Same Name_2"),
    )
    assert len(trip.upload) == 4 and trip.people["Same Name_3"].entry.label == "s1"
