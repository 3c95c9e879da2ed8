"""What a student is told about a question's result."""

from dataclasses import replace

from rbmcourse.checks.exercise import Symptom, Verdict
from rbmcourse.notes import Kind
from rbmcourse.runner.results import QuestionResult
from rbmcourse.wording import sentence

_ADVICE: dict[Symptom | None, str] = {
    Symptom.DID_NOT_RUN: (
        "An error kept your function from being defined. Run its cell to see the error."
    ),
    Symptom.FRESH_INPUTS: (
        "It passes the check in the notebook, but not on fresh inputs of the same kind."
    ),
    Symptom.FAILED_TEST: "Your answer does not pass this question's tests.",
}
_CURES = {
    Kind.TOO_SLOW: "Look for a loop that never ends.",
    Kind.TOO_MUCH_OUTPUT: "Take out what it prints, displays or draws.",
    Kind.TOO_MUCH_MEMORY: (
        "Look for an array that is far larger than you meant, or a list that grows for "
        "ever."
    ),
    Kind.KILLED_KERNEL: "Look for a line that ends Python, such as `os._exit`.",
    Kind.BROKE_KERNEL: "Look for a line that interrupts Python or changes a module.",
}


def verdict(outcome: QuestionResult) -> Verdict:
    """The outcome's verdict, with advice for what only the grader can notice."""
    found = outcome.verdict or Verdict(True)
    if found.symptom == Symptom.STOPPED and outcome.stop:
        stop = sentence(replace(outcome.stop, about=("Your function",)), flagged=False)
        return replace(found, advice=f"{stop}. {_CURES[outcome.stop.kind]}")
    return replace(found, advice=_ADVICE.get(found.symptom, found.advice))


def explanation(outcome: QuestionResult) -> str:
    """The advice and the evidence that follow the name of the mistake."""
    found = verdict(outcome)
    return "\n".join(filter(None, [found.advice, found.evidence]))
