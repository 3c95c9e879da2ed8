"""`rbmcourse mark`: the pages on which written answers are marked. It changes no mark."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading import register, rubric, settings
from rbmcourse.grading.cells import digest
from rbmcourse.grading.intake.holdings import held
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.records import history, masters
from rbmcourse.grading.records.course import open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed, put
from rbmcourse.grading.repair.matching import appraiser, earlier_wordings, slots_of
from rbmcourse.grading.reports import likeness, marking
from rbmcourse.grading.reports.sections import sections


def write_pages(course: CourseDirectory, name: str, markers: int = 1) -> list[Path]:
    folder = Folder(course, name)
    edition = masters.released(folder)
    slots, appraise = slots_of(edition.outlines), appraiser(name, {name: edition.outlines})
    release = history.read_notebook(folder.release)
    master = history.read_notebook(folder.master)
    with exclusive(folder.root), open_records(course) as records:
        ledger = records.ledger(name)
        ledger.register(edition.notebook, master)  # Its rubric may have been corrected since the last run.
        ledger.commit()
        found = register.people(records, folder, register.standings(folder, ledger, folder.students()))
        graded = {standing.source: standing for standing in found if standing.lines}
        lines = [line for standing in graded.values() for line in standing.lines]
        if not (lines and all(line.outcome.answer for line in lines)):
            raise CourseError(f"{name} has not been graded as it is now. First run: rbmcourse grade {name}")
        work, texts, wordings = {}, {}, {}
        for submission in graded:
            notebook = folder.read_page(submission)
            work[submission], texts[submission] = sections(notebook), likeness.own_texts(notebook, release)
            attempt = held(folder.submitted(submission), appraise)
            cells = parse_notebook(attempt.data, attempt.path).cells if attempt else []
            wordings[submission] = earlier_wordings(slots, cells)

    written = [question for question in ledger.questions if not question.automatic]
    if markers > len(written):
        raise CourseError(f"{name} has {len(written)} written question(s): too few for {markers} marker(s).")
    keys = rubric.keys(master)
    alike = likeness.compare(texts, {who: s.group for who, s in graded.items()}, keys, release)
    seed = private_seed(Path(settings.ExecuteChecks(config=course.config).seed_file))
    course_id = digest("marking", seed)[:12]
    pile = marking.Pile(
        name, course_id, release, keys, list(graded.values()), work, wordings, alike, ledger.amendments
    )
    paths = []
    for number, share in enumerate(marking.shares(pile, written, markers), start=1):
        part = f"-{number}" * (markers > 1)
        paths.append(folder.results / f"marking{part}.html")
        put(paths[-1], marking.page(pile, share, part).encode(errors="replace"))
    for path in set(folder.results.glob("marking*.html")) - set(paths):
        path.unlink()
    return paths
