"""The notebook that formgrader shows a marker."""

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from rbmcourse import wording
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.notebook.cells import exercise_of, grade_id
from rbmcourse.runner import advice
from rbmcourse.runner.results import Result

# Characters of text in one output. More would only slow the marker's browser.
_LONGEST = 20_000
_MOST = 100  # Outputs of one cell.


def annotate(notebook: NotebookNode, result: Result) -> NotebookNode:
    """Put each check's verdict in its output, as nbgrader shows a pass or a failure."""
    for cell in notebook.cells:
        if name := exercise_of(cell):
            verdict = advice.verdict(result.outcomes[grade_id(cell)])
            text = verdict.message(name)
            if verdict.passed:
                shown = new_output("stream", name="stdout", text=text)
            else:
                shown = new_output(
                    "error",
                    ename="CheckFailed",
                    evalue=text,
                    traceback=text.splitlines(),
                )
            cell.outputs = [shown]
        elif cell.cell_type == "code":
            del cell.outputs[_MOST:-1]  # The last one may be an error.
            for output in cell.outputs:
                if len(output.get("text", "")) > _LONGEST:
                    output.text = (
                        f"{output.text[:_LONGEST]}\n... The rest of the output is left "
                        "out."
                    )
    return notebook


def stand_in(submission: Submission) -> NotebookNode:
    """The notebook that formgrader shows for work that has no result."""
    title = (
        "## This submission has no score\n\n"
        "It could not be graded, or has not been yet. Any marks are kept."
    )
    reasons = "\n".join(
        f"    {' '.join(wording.sentence(note).split())}" for note in submission.notes
    )
    return new_notebook(
        cells=[new_markdown_cell(f"{title}\n\n{reasons}", id="no-score")]
    )
