"""`rbmcourse mark`: the pages on which written answers are marked. It changes no mark."""

import re
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms, register, rubric, settings
from rbmcourse.grading.cells import digest
from rbmcourse.grading.intake.holdings import held
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.records import history, masters, privacy
from rbmcourse.grading.records.course import open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed, put
from rbmcourse.grading.records.gradebook import Ledger
from rbmcourse.grading.repair.matching import appraiser, earlier_wordings, slots_of
from rbmcourse.grading.reports import likeness, marking
from rbmcourse.grading.reports.sections import sections
from rbmcourse.grading.values import Standing


def write_pages(course: CourseDirectory, name: str, markers: int = 1, with_names: bool = False) -> list[Path]:
    folder = Folder(course, name)
    edition = masters.released(folder)
    slots, appraise = slots_of(edition.outlines), appraiser(name, {name: edition.outlines})
    release = history.read_notebook(folder.release)
    master = history.read_notebook(folder.master)
    seed_file = Path(settings.ExecuteChecks(config=course.config).seed_file)
    with exclusive(folder.root), open_records(course) as records:
        ledger = records.ledger(name)
        ledger.register(edition.notebook, master)  # Its rubric may have been corrected since the last run.
        ledger.commit()
        found = register.people(records, folder, register.standings(folder, ledger, folder.students()))
        graded = {standing.source: standing for standing in found if standing.lines}
        lines = [line for standing in graded.values() for line in standing.lines]
        if not (lines and all(line.outcome.answer for line in lines)):
            raise CourseError(f"{name} has not been graded as it is now. First run: rbmcourse grade {name}")
        seed = private_seed(seed_file)
        aliases = {submission: _alias(ledger, submission, seed) for submission in graded}
        ledger.commit()
        names = {submission: _name(ledger, standing) for submission, standing in graded.items() if with_names}
        work, texts, wordings = {}, {}, {}
        for submission in graded:
            notebook = folder.read_page(submission)
            _hide(ledger.dossier(submission).result.address, notebook)
            work[submission], texts[submission] = sections(notebook), likeness.own_texts(notebook, release)
            attempt = held(folder.submitted(submission), appraise)
            cells = parse_notebook(attempt.data, attempt.path).cells if attempt else []
            wordings[submission] = earlier_wordings(slots, cells)

    written = [question for question in ledger.questions if not question.automatic]
    if markers > len(written):
        raise CourseError(f"{name} has {len(written)} written question(s): too few for {markers} marker(s).")
    keys = rubric.keys(master)
    alike = likeness.compare(texts, {who: s.group for who, s in graded.items()}, keys, release)
    course_id = digest("marking", seed)[:12]
    pile = marking.Pile(
        name,
        course_id,
        release,
        keys,
        list(graded.values()),
        work,
        wordings,
        alike,
        ledger.amendments,
        aliases,
        names,
    )
    paths = []
    for number, share in enumerate(marking.shares(pile, written, markers), start=1):
        part = f"-{number}" * (markers > 1)
        paths.append(folder.results / f"marking{part}.html")
        put(paths[-1], marking.page(pile, share, part).encode(errors="replace"))
    for path in set(folder.results.glob("marking*.html")) - set(paths):
        path.unlink()
    privacy.protect(course)
    return paths


def _alias(ledger: Ledger, submission: str, seed: str) -> str:
    """It is stored, so that a page's file still imports after a change of seed."""
    dossier = ledger.dossier(submission)
    if not dossier.alias:
        dossier = replace(dossier, alias="#" + digest("alias", seed, ledger.name, submission)[:12])
        ledger.save(dossier)
    return dossier.alias


def _name(ledger: Ledger, standing: Standing) -> str:
    """Anonymous work stays so, even if a roster says whose it is."""
    is_anonymous = platforms.is_anonymous(ledger.dossier(standing.source).student)
    return standing.source if is_anonymous else standing.display_name


def _hide(address: str, notebook: NotebookNode) -> None:
    """The assignment made them type it, and it would say whose work this is."""
    if "@" not in address:
        return
    typed = re.compile(r"\s*".join(map(re.escape, address)), re.IGNORECASE)
    for cell in notebook.cells:
        cell.source = typed.sub("(their address)", cell.source)
        for output in cell.get("outputs", []):
            for holder, name in ((output, "text"), (output.get("data", {}), "text/plain")):
                if name in holder:
                    holder[name] = typed.sub("(their address)", holder[name])
