"""What holds a score back, and what releases it. Right code earns 2 of 3.5."""

import pytest

from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.grading.inputs.columns import columns_meant
from rbmcourse.grading.inputs.roster import read_roster
from rbmcourse.grading.run import notebooks
from small_course import (
    FULL,
    NAME,
    N,
    answered,
    configure,
    download,
    feedback,
    grades,
    mark,
    replacing,
    results,
    revise,
    table,
)
from support import grade_class

EXPORT = """Student,ID,SIS Login ID,Email,hw1_ridge (7),same as
Points Possible,,,,35,
"Ames, Ada",1,aames,ada@example.org,,{}
"Bell, Bo",2,bbell,bo@example.org,,"""
ADA, BO = f"amesada_1_1000_{N}", f"bellbo_2_1001_{N}"


def written(root, text, name="file.csv"):
    (root / name).write_text(text, encoding="utf-8")
    return root / name


def export(root, same_as=""):
    return written(root, EXPORT.format(same_as), "export.csv")


def sheet(root, *rows):
    return [written(root, "\n".join(["student,question,score", *rows]))]


def leaving(root):
    """The uploaded scores, which the totals and the feedback must call final."""
    path = results(root) / "upload.csv"
    rows = table(path, "SIS Login ID") if path.exists() else {}
    scores = {id: float(row["hw1_ridge (7)"]) for id, row in rows.items() if id}
    totals = table(root / "course/results/totals.csv", "email")
    assert len(totals) == 2
    for login, email in (("aames", "ada@example.org"), ("bbell", "bo@example.org")):
        total = totals[email]
        if grades(root)[total["student"]]["score"]:
            assert ("NOT FINAL" in total["notes"]) == (login not in scores)
            is_provisional = "provisional" in feedback(root, total["student"])
            assert is_provisional == (login not in scores)
    return scores


def test_unmarked_answers_hold_a_score_unless_they_do_not_count(
    small_course, no_kernel
):
    root = small_course
    said = download(root, {ADA: answered(), BO: answered()}, roster=export(root))
    assert leaving(root) == {} and "no score is final yet" in said
    said = grade_class(root, NAME, marks=sheet(root, "Bo@example.org,proof,1"))
    assert leaving(root) == {"bbell": 30} and "as not final: amesada_1." in said
    for options in ({"autograded_only": True}, {}):
        grade_class(root, NAME, **options)
        assert leaving(root) == {"aames": 35, "bbell": 35}
        assert table(root / "course/results/totals.csv")["amesada_1"]["total"] == "100"
    grade_class(root, NAME, autograded_only=False)
    assert leaving(root) == {"bbell": 30}


def test_a_pdf_is_scored_by_hand_until_a_notebook_comes(small_course, no_kernel):
    root = small_course
    download(root, {"amesada_1_1000_scan.pdf": b"%PDF"}, roster=export(root))
    said = grade_class(root, NAME, marks=sheet(root, "aames,proof,1"))
    assert "(and points): add_ones (0.25), fit_ridge (1)," in said
    assert "rbmcourse mark" not in said
    assert (
        leaving(root) == {} and "but for add_ones" in grades(root)["amesada_1"]["notes"]
    )
    rows = [f"aames,{name},{points}" for name, points in FULL.items()]
    grade_class(root, NAME, marks=sheet(root, *rows))
    assert leaving(root) == {"aames": 30}
    download(root, {"amesada_1_1001_scan.pdf": b"%PDF, but longer"})
    assert leaving(root) == {}
    download(
        root,
        {f"amesada_1_1002_{N}": answered(double="def double(x):\n    return x * x")},
    )
    row = grades(root)["amesada_1"]
    assert (row["score"], row["manual_pending"], row["notes"]) == ("1.5", "1", "")


def test_a_missing_package_holds_a_score_and_a_students_slip_does_not(small_course):
    root = small_course
    lacking = "def double(x):\n    import no_such_package\n    return 2 * x"
    slip = "from numpy import doubel\ndouble = doubel"
    files = {ADA: answered(double=lacking), BO: answered(double=slip)}
    download(root, files, roster=export(root), autograded_only=True)
    assert leaving(root) == {"bbell": 26.25}
    assert "(no_such_package)" in grades(root)["amesada_1"]["notes"]
    grade_class(root, NAME, marks=sheet(root, "aames,test_double,0.5"))
    assert leaving(root) == {"aames": 35, "bbell": 26.25}


def test_trouble_on_the_machine_holds_an_earlier_score(
    small_course, no_kernel, monkeypatch
):
    root = small_course
    download(root, {ADA: answered()}, roster=export(root), autograded_only=True)
    revise(root, replacing("test_double", "3177), 6354", "3), 6"))
    with monkeypatch.context() as patch, pytest.raises(CourseError):
        patch.setattr(notebooks, "execute", lambda *_: 1 / 0)
        grade_class(root, NAME)
    assert leaving(root) == {} and grades(root)["amesada_1"]["score"] == "2"
    grade_class(root, NAME)
    assert leaving(root) == {"aames": 35}


def test_work_by_email_beside_other_work_waits_for_the_teacher(small_course, no_kernel):
    root = small_course
    wrong = answered(double="def double(x):\n    return x * x")
    download(root, {ADA: wrong}, roster=export(root), autograded_only=True)
    download(root, {"aames.ipynb": answered()})
    assert leaving(root) == {} and len(grades(root)) == 2
    for same_as, score in (("aames", 35), ("amesada_1", 26.25)):
        grade_class(root, NAME, roster=export(root, same_as))
        assert leaving(root) == {"aames": score}


def test_a_teachers_own_changes_raise_no_flag(small_course, no_kernel):
    root = small_course
    configure(root, 'c.LateSubmissionPlugin.penalty_method = "per_day"')
    download(root, {f"hw_ada_attempt_2027-01-22-10-00-00_{N}": answered()})
    mark(root, "ada", 1.5)
    for day in (19, 20, 21):
        said = grade_class(root, NAME, due=f"2027-01-{day}")
    notes = grades(root)["ada"]["notes"]
    assert "CHECK" not in notes and notes.count("went from") == 1
    assert "went from 2.8 to 3.15" in said
    assert "Charged for lateness: ada. Note that an exception" in said


def test_marks_keep_their_score_when_an_item_is_split(small_course, no_kernel):
    root = small_course
    download(root, {"ada.ipynb": answered()})
    (question,) = [each for each in _questions(root) if each.id == "proof"]
    ticks = ",".join(
        f'{{""id"":""{item.id}"",""text"":"""",""points"":{item.points},""earned"":true}}'
        for item in question.items
    )
    marks = written(root, f'student,question,score,items\nada,proof,1.5,"[{ticks}]"')
    grade_class(root, NAME, marks=[marks])
    split = "0.25: the right gradient. 0.25: set to zero."
    revise(root, replacing("proof", "0.5: the right gradient.", split))
    grade_class(root, NAME, reworded=["proof"])
    assert (grades(root)["ada"]["score"], grades(root)["ada"]["notes"]) == ("3.5", "")
    assert "missing" not in feedback(root, "ada")


def _questions(root):
    with open_records(load_course(root)) as records:
        return records.gradebook(NAME).questions


@pytest.mark.parametrize(
    ("name", "titles", "text", "chosen"),
    [
        ("lab1", ["Lab 01", "Lab 10"], "", "Lab 01"),
        ("lab1", ["Lab 10", "Lab 11"], "", None),
        ("lab1", ["Lab 1.2", "Lab 1b", "Pre-lab 1"], "", None),
        ("lab1", ["Lab 1: ridge", "Lab 2"], "", "Lab 1: ridge"),
        ("lab1", ["Lab 10", "Lab 2"], "Lab 1", None),
        ("quiz", ["Quiz 2"], "", None),
        ("hw1_ridge", ["Midterm"], "", None),
        ("hw1_ridge", ["Quiz 1"], "", None),
        ("hw1_ridge", ["Homework 1"], "", "Homework 1"),
        ("hw1_ridge", ["Homework 1: Ridge", "Quiz"], "", "Homework 1: Ridge"),
    ],
)
def test_a_column_is_chosen_only_if_unmistakable(tmp_path, name, titles, text, chosen):
    header = ",".join(f"{title} ({500 + n})" for n, title in enumerate(titles))
    path = written(tmp_path, f"Student,ID,SIS Login ID,{header}\nAda,1,ada")
    found = [column.title for column in columns_meant(read_roster(path), name, text)]
    assert found == ([chosen] if chosen else [])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("c.LateSubmissionPlugin.percent_per_days = 50", "percent_per_days, which"),
        ("c.LateSubmissionPlugin.penalty_method = 'per-day'", "is wrong"),
        ("c.LateSubmissionPlugin.percent_per_day = 5", "no late rule"),
        ("c.LateSubmissionPlugins.penalty_method = 'zero'", "Did you mean"),
        ("c.Late.penalty_method = 'zero'", "Did you mean"),
        ("c.course.time_zone = 'UTC'", "Did you mean c.Course"),
        ("c.ExecuteChecks.time_out = 5", "time_out, which"),
        ("c.Course.title = STAT", "line .*NameError"),
    ],
)
def test_a_misspelt_setting_is_refused(small_course, line, complaint):
    configure(small_course, line)
    with pytest.raises(CourseError, match=complaint):
        download(small_course, {"ada.ipynb": answered()})


def test_typed_files_are_read_whole_or_get_a_word(small_course, no_kernel):
    root = small_course
    written(root, "student,assignment,days\nada,hw1_ridge,2", "exceptions.csv")
    said = download(root, {"ada.ipynb": answered()})
    assert "exceptions.csv was not read" in said
    marks = written(root, "student,question,score,comments\nada,proof,1,Good.")
    with pytest.raises(CourseError, match="'comments' would not be read"):
        grade_class(root, NAME, marks=[marks])
