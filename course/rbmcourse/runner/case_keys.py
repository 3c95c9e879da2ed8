"""A marker's key for each student's own case, made from their notebook's variables."""

import contextlib
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rbmcourse.checks.keys import Key
from rbmcourse.checks.values import from_json
from rbmcourse.notebook.cells import digest
from rbmcourse.notes import Kind, note
from rbmcourse.project.addresses import tidy
from rbmcourse.runner.kernel import Stopped
from rbmcourse.runner.results import Result
from rbmcourse.runner.session import Session

# Threads of many small numpy steps would only fight over the interpreter.
_one_at_a_time = threading.Lock()


def read_variables(session: Session, keys: Sequence[Key]) -> dict[str, Any]:
    names = sorted({name for key in keys for name in (key.address, *key.variables)})
    values = dict.fromkeys(names)
    with contextlib.suppress(Stopped):
        if names:
            values |= session.ask("variables", names)
    return {name: from_json(value) for name, value in values.items()}


def with_keys(result: Result, keys: Sequence[Key], values: dict[str, Any]) -> Result:
    """The result with each question's key.

    The address becomes part of the answer's digest, so a mark does not carry over to
    another case.
    """
    outcomes = dict(result.outcomes)
    notes = list(result.notes)
    address = ""
    for key in keys:
        typed = values[key.address]
        address = tidy(typed)[:200] if type(typed) is str else ""
        try:
            if not address:
                raise ValueError(f"the variable {key.address} holds no address")
            with _one_at_a_time:
                text = key.text(*(values[name] for name in key.variables))
        except Exception as error:
            # A teacher's function can raise anything, on a student's values.
            text = f"There is no key: {error}."
            notes.append(note(Kind.NO_KEY, str(error)[:200], review=True))
        for name in set(key.questions) & outcomes.keys():
            answer = digest(result.outcomes[name].answer, address)[:16]
            outcomes[name] = replace(outcomes[name], answer=answer, key=text)
    return replace(
        result, outcomes=outcomes, notes=tuple(dict.fromkeys(notes)), address=address
    )
