"""The notebook that formgrader shows a marker."""

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.reports import wording
from rbmcourse.grading.run.results import Result
from rbmcourse.notebook.cells import exercise_of, grade_id

_LONGEST = 20_000  # Characters of text in one output. More would only slow the marker's browser.
_MOST = 100  # Outputs of one cell.


def annotate(notebook: NotebookNode, result: Result) -> NotebookNode:
    """Give each check its verdict as output, in the form that nbgrader reads as a pass or a failure."""
    for cell in notebook.cells:
        if name := exercise_of(cell):
            verdict = wording.verdict(result.outcomes[grade_id(cell)])
            text = verdict.message(name)
            failure = new_output("error", ename="CheckFailed", evalue=text, traceback=text.splitlines())
            cell.outputs = [new_output("stream", name="stdout", text=text) if verdict.passed else failure]
        elif cell.cell_type == "code":
            cell.outputs = cell.outputs[:_MOST] + cell.outputs[_MOST:][-1:]
            for output in cell.outputs:
                if len(output.get("text", "")) > _LONGEST:
                    output.text = f"{output.text[:_LONGEST]}\n... The rest of the output is left out."
    return notebook


def stand_in(submission: Submission) -> NotebookNode:
    """For work that has no result."""
    title = (
        "## This submission has no score\n\nIt could not be graded, or has not been yet. Any marks are kept."
    )
    reasons = "\n".join(f"    {' '.join(wording.sentence(note).split())}" for note in submission.notes)
    return new_notebook(cells=[new_markdown_cell(f"{title}\n\n{reasons}", id="no-score")])
