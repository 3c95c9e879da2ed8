"""What a teacher and the students read, against stored copies.

`--rewrite-golden` makes those anew.
"""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from small_course import NAME, WRONG, N, answered, download, mark, results
from support import grade_class

GOLDEN = Path(__file__).with_name("golden")
EXPORT = """Student,ID,SIS Login ID,Section,hw1_ridge (7)
Points Possible,,,,20
"Ames, Ada",1,ada@example.org,A,
"Bell, Bo",2,bo@example.org,A,3
"Cruz, Cy",3,cy@example.org,A,
"Dahl, Di",4,di@example.org,A,
"""


def readable(path):
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix != ".html":
        return text
    lines = BeautifulSoup(text, "html.parser").get_text().splitlines()
    # Whether that is so depends on the machine.
    lines = [line for line in lines if "ran without isolation" not in line]
    return "".join(f"{' '.join(line.split())}\n" for line in lines if line.strip())


@pytest.mark.usefixtures("no_kernel")
def test_a_synthetic_class_reads_as_it_did(small_course, tmp_path, request):
    (tmp_path / "export.csv").write_text(EXPORT, encoding="utf-8")
    reordered = answered(proof="", **WRONG)
    reordered.cells.reverse()
    files = {
        f"amesada_1_901_{N}": answered(),
        f"bellbo_LATE_2_902_{N}": reordered,
        "cruzcy_3_903_report.pdf": b"%PDF",
        f"stranger_9_904_{N}": answered(proof="Another proof."),
    }
    download(small_course, files, roster=tmp_path / "export.csv")
    mark(small_course, "amesada_1", 1.25, "Say <b>why</b> it is a minimum.")
    said = grade_class(small_course, NAME).replace(
        str(results(small_course)), "RESULTS"
    )

    found = {"screen.txt": f"{said}\n"}
    for path in [
        *results(small_course).glob("*.csv"),
        *results(small_course).rglob("*.html"),
    ]:
        found[f"{path.name}.txt"] = readable(path)
    if request.config.getoption("--rewrite-golden"):
        for path in GOLDEN.glob("*"):
            path.unlink()
        for name, text in found.items():
            (GOLDEN / name).write_text(text, encoding="utf-8", newline="\n")
    assert found == {
        path.name: path.read_text(encoding="utf-8") for path in GOLDEN.glob("*")
    }
