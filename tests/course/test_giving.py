"""Students get what the course names, and no answer."""

import gzip
import io
import re
import tarfile
import zipfile
from html import escape

import nbformat
import pytest
from matplotlib.figure import Figure
from nbconvert import HTMLExporter, MarkdownExporter, PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from rbmcourse import kit
from rbmcourse.authoring import leaks, outgoing
from rbmcourse.authoring.handout import write_handout
from rbmcourse.course_folder import giving
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from small_course import (
    NAME,
    answered,
    configure,
    download,
    grades,
    replacing,
    revise,
    write_folder,
)
from support import cell, master, release, solved

SOURCE = f"assignments/source/{NAME}"
FILES = [
    "test.csv",
    "hidden_test.csv",
    "test.csv.bak",
    "data/test.csv",
    "my plot.png",
    "helper.py",
    "notes",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Load test.csv.", ["test.csv"]),
        ("np.loadtxt('./test.csv')", ["test.csv"]),
        ("np.loadtxt('hidden_test.csv')", ["hidden_test.csv"]),
        ("`data/test.csv`", ["data/test.csv"]),
        (r"open('data\\test.csv')", ["data/test.csv"]),
        ('Path("data") / "test.csv"', ["data/test.csv"]),
        ("![](my%20plot.png)", ["my plot.png"]),
        ("import numpy, helper as h", ["helper.py"]),
        ("from helper import (\n  a,\n)", ["helper.py"]),
        ("A helper can take notes on the data.", []),
        ("open('notes')", ["notes"]),
        ("https://example.org/test.csv", []),
        ("Path('data').glob('*.csv')", []),
    ],
)
def test_what_names_a_file(text, expected):
    assert giving.named(FILES, text) == expected


def test_a_lesson_is_numbered_and_is_no_copy(tmp_path):
    first = new_notebook(cells=[new_markdown_cell(text) for text in "abc"])
    worked = new_notebook(cells=[new_markdown_cell(text) for text in "abx"])
    other = new_notebook(cells=[new_markdown_cell(text) for text in "xyz"])
    files = {
        "01_a.ipynb": first,
        "01_a (1).ipynb": worked,
        "01_another one.ipynb": other,
        "Untitled.ipynb": other,
    }
    write_folder(tmp_path / "notebooks", files)
    assert [path.name for path in giving.lessons(tmp_path)] == [
        "01_a.ipynb",
        "01_another one.ipynb",
    ]


def released(root):
    return sorted(kit.companions(kit.releases(root)[NAME]))


def with_setup(code):
    return replacing("setup", "import numpy as np", f"import numpy as np\n{code}")


@pytest.mark.slow
def test_each_file_goes_where_it_is_named(small_course):
    files = {
        "helper.py": b"SIZE = int(open('size.txt').read())",
        "size.txt": b"3",
        "extra/a.txt": b"a",
    }
    files |= {
        "cases/1.txt": b"21",
        "cases/2.txt": b"4",
        "marks.csv": b"ann,2",
        "old.ipynb": new_notebook(),
    }
    write_folder(small_course / SOURCE, files)
    configure(small_course, f"c.Course.files = ['{SOURCE}/extra']")
    hidden = (
        "for n in (1, 2):\n    x = int(open(f'cases/{n}.txt').read())\n"
        "    assert double(x) == x + x\n"
        "### END"
    )

    def change(notebook):
        with_setup("import helper")(notebook)
        replacing("test_double", "### END", hidden)(notebook)

    said = revise(small_course, change, trial=True)
    assert released(small_course) == ["extra/a.txt", "helper.py", "size.txt"]
    assert (
        "For the grader alone: cases/1.txt, cases/2.txt\n"
        "Stayed behind: marks.csv, old.ipynb" in said
    )
    nosy = answered(classify="open('marks.csv')\nclassify = lambda p: (p >= 0.5) * 1")
    download(
        small_course,
        {
            "a.ipynb": answered(),
            "b.ipynb": answered(double="double = lambda x: 4 + 6350 * (x > 2)"),
            "c.ipynb": nosy,
        },
    )
    assert [grades(small_course)[name]["score"] for name in "ab"] == ["2", "1.5"]
    assert "FileNotFoundError" in next(
        small_course.glob("course/autograded/c/*/*.ipynb")
    ).read_text("utf-8")


LACKING = {
    "computed": with_setup("open('tab' + 'le.txt')"),
    "silent loop": with_setup(
        "import glob\nrows = [open(name) for name in glob.glob('*.txt')]"
    ),
    "in the solution": replacing(
        "double", "return 2", "open('table.txt')\n    return 2"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("how", LACKING)
def test_a_release_that_lacks_a_file_is_refused_even_by_generate(small_course, how):
    write_folder(small_course / SOURCE, {"table.txt": b"1"})
    with pytest.raises(CourseError, match=r"(?s)table\.txt.*c\.Course\.files"):
        revise(small_course, LACKING[how])
    configure(small_course, f"c.Course.files = ['{SOURCE}/*.txt']")
    revise(small_course, lambda _: None, trial=True)
    assert released(small_course) == ["table.txt"]


@pytest.mark.slow
def test_a_solution_cannot_rely_on_a_file_of_the_hidden_tests(small_course):
    write_folder(small_course / SOURCE, {"table.txt": b"1"})

    def change(notebook):
        LACKING["in the solution"](notebook)
        replacing("test_double", "### END", "open('table.txt')\n### END")(notebook)

    with pytest.raises(CourseError, match="with only the files that students get"):
        revise(small_course, change)


def test_a_listed_file_that_is_not_there_is_named(small_course, tmp_path):
    configure(small_course, "c.Course.files = ['data.csv']")
    with pytest.raises(CourseError, match=r"c\.Course\.files has 'data\.csv'"):
        write_handout(tmp_path / "h.zip", small_course)


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", content)
    return file.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        member = tarfile.TarInfo("inner")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def pdf(text):
    figure = Figure()
    figure.text(0, 0, text, parse_math=False)
    figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def exported(exporter):
    return lambda c: (
        exporter()
        .from_notebook_node(new_notebook(cells=[c], metadata=PYTHON))[0]
        .encode()
    )


PYTHON = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
FORMATS = {
    "text": lambda c: c.source.encode(),
    "UTF-16 from Windows": lambda c: c.source.replace("\n", "\r\n").encode("utf-16"),
    "notebook": lambda c: nbformat.writes(
        new_notebook(cells=[c]), ensure_ascii=True
    ).encode(),
    "HTML": exported(HTMLExporter),
    "Markdown": exported(MarkdownExporter),
    "script": exported(PythonExporter),
    "Word": lambda c: zipped(
        "".join(f"<w:t>{word} </w:t>" for word in escape(c.source).split())
    ),
    "PDF": lambda c: pdf(c.source),
    "archives in archives": lambda c: zipped(tarred(gzip.compress(c.source.encode()))),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["fit_ridge", "choosing_lambda"])
def test_an_answer_is_found_in_any_format_with_no_marker_to_help(form, name):
    answers = list(leaks.answers(NAME, master(), release()))
    original = cell(master(), name)
    text = leaks.MARKER.sub("", original.source.partition("**Rubric")[0])
    make = new_code_cell if original.cell_type == "code" else new_markdown_cell
    assert name in leaks.leak(FORMATS[form](make(text)), answers)
    assert not leaks.leak(FORMATS[form](make(cell(release(), name).source)), answers)


def test_a_helper_may_share_everyday_lines_with_a_solution():
    helper = (
        b"rng = np.random.default_rng(0)\n"
        b"fig, ax = plt.subplots()\nplt.legend()\n"
        b"n = len(X)"
    )
    assert not leaks.leak(helper, outgoing.secrets(load_course(kit.ROOT)))


def test_a_named_file_or_a_lesson_with_answers_stops_the_handout(course, tmp_path):
    worked = solved()
    for c in worked.cells:
        c.source = leaks.MARKER.sub("", c.source)
    write_folder(course, {"notebooks/20_review.ipynb": worked})
    with pytest.raises(
        CourseError,
        match=r"20_review\.ipynb would go to students, and it holds code from",
    ):
        write_handout(tmp_path / "h.zip", course)
    lesson = new_notebook(cells=[new_markdown_cell("See [this](tips.txt).")])
    tips = cell(worked, "fit_ridge").source.encode()
    write_folder(
        course, {"notebooks/20_review.ipynb": lesson, "notebooks/tips.txt": tips}
    )
    with pytest.raises(CourseError, match=r"tips\.txt would go to students"):
        write_handout(tmp_path / "h.zip", course)
    assert not (tmp_path / "h.zip").exists()


def test_a_handout_holds_the_students_code_alone(course, tmp_path):
    write_handout(tmp_path / "handout.zip", course, 1)
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        code = {
            name.partition("course/rbmcourse/")[2]: handout.read(name)
            for name in handout.namelist()
            if name.endswith(".py")
        }
    assert "runner/execute.py" in code
    assert not [
        name for name in code if name.startswith(("grading", "authoring", "site"))
    ]
    imports = (
        rb"(?m)^(from|import) (nbgrader|rbmcourse\.(grading|authoring|course_folder))"
    )
    assert not [name for name, text in code.items() if re.search(imports, text)]
