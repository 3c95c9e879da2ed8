"""`rbmcourse mark`: the pages on which written answers are marked. It changes no record."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading import register, settings
from rbmcourse.grading.cells import digest, questions
from rbmcourse.grading.intake.holdings import held
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.records import history, masters
from rbmcourse.grading.records.course import open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed, put
from rbmcourse.grading.repair.matching import appraiser, earlier_wordings, slots_of
from rbmcourse.grading.reports import likeness, marking, rubric
from rbmcourse.grading.reports.sections import sections


def write_pages(course: CourseDirectory, name: str, markers: int = 1) -> list[Path]:
    folder = Folder(course, name)
    edition = masters.released(folder)
    slots, appraise = slots_of(edition.outlines), appraiser(name, {name: edition.outlines})
    release = history.read_notebook(folder.release)
    written = [question for question in questions(release) if not question.automatic]
    if markers > len(written):
        raise CourseError(f"{name} has {len(written)} written question(s): too few for {markers} marker(s).")
    with exclusive(folder.root), open_records(course) as records:
        found = register.standings(folder, ledger := records.ledger(name), folder.students())
        found = register.people(found, register.remembered_roster(folder), ledger)
        graded = {standing.source: standing for standing in found if standing.lines}
        if not graded or any(not line.outcome.answer for s in graded.values() for line in s.lines):
            raise CourseError(f"{name} has not been graded as it is now. First run: rbmcourse grade {name}")
        work, texts, wordings = {}, {}, {}
        for submission in graded:
            notebook = folder.read_page(submission)
            work[submission], texts[submission] = sections(notebook), likeness.own_texts(notebook, release)
            attempt = held(folder.submitted(submission), appraise)
            cells = parse_notebook(attempt.data, attempt.path).cells if attempt else []
            wordings[submission] = earlier_wordings(slots, cells)

    keys = rubric.keys(history.read_notebook(folder.master))
    alike = likeness.compare(texts, {who: s.group for who, s in graded.items()}, keys, release)
    seed = private_seed(Path(settings.ExecuteChecks(config=course.config).seed_file))
    course_id = digest("marking", seed)[:12]
    pile = marking.Pile(name, course_id, release, keys, list(graded.values()), work, wordings, alike)
    paths = []
    for number, share in enumerate(marking.shares(pile, written, markers), start=1):
        part = f"-{number}" * (markers > 1)
        paths.append(folder.results / f"marking{part}.html")
        put(paths[-1], marking.page(pile, share, part).encode(errors="replace"))
    for path in set(folder.results.glob("marking*.html")) - set(paths):
        path.unlink()
    return paths
