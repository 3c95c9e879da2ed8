"""Explaining an exception: the student's line, its values, and the rule they break."""

import ast
import contextlib
import itertools
import linecache
import re
import traceback
from collections.abc import Iterator
from numbers import Number
from types import FrameType, TracebackType
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Service, Symptom, Verdict
from rbmcourse.checks.values import listing

_NOT_WHOLE = (
    r"only integer|integer scalar arrays|indices must be int"
    r"|interpreted as an integer|must be of integer"
)
_RULES = {
    r"matmul.*does not have enough dim": (
        "`@` needs an array on each side. To multiply by a number, use `*`."
    ),
    r"matmul|not aligned": (
        "In a matrix product, the last size on the left must be the first on the right."
    ),
    r"broadcast": (
        "Entry by entry, two shapes must agree from the right, except where a size is "
        "1."
    ),
    r"truth value of an array": (
        "`if`, `and`, `or`, `min` and `max` need one True or False, and get one per "
        "entry. `np.where` and `np.maximum` work entry by entry."
    ),
    r"concatenation axis|same number of dimensions|must have the same shape": (
        "Arrays that are joined need the same number of dimensions, and the same sizes "
        "except along the join."
    ),
    r"Singular matrix|not positive definite": (
        "This matrix has no inverse. Look at how it is built."
    ),
    r"must be square|^solve|Incompatible dimensions|at least two-dim": (
        "A system needs a table of coefficients, square for `solve` and `inv`, and one "
        "right-hand side for each of its rows."
    ),
    r"inhomogeneous": (
        "The parts of one array must all have the same shape, and these do not."
    ),
    r"converted to Python scalars|with a sequence": (
        "One number is needed here, and this is an array."
    ),
    r"Cannot cast ufunc": (
        "An array of integers cannot take decimals in place. Make a new one, without "
        "`+=`."
    ),
    r"boolean subtract|boolean negative": (
        "True and False cannot be subtracted. Turn them into numbers first."
    ),
    _NOT_WHOLE: (
        "A size or an index must be a whole number here. `/` gives a decimal and `//` "
        "a whole number, and a list cannot be indexed by an array."
    ),
    r"axis .* out of bounds for array": (
        "The array does not have this axis. They are counted from 0."
    ),
    r"index .*out of (bounds|range)": (
        "The index is outside the array. The last one is the length minus 1."
    ),
    r"too many indices|invalid index to scalar": (
        "There are more indices than the array has dimensions."
    ),
    r"cannot reshape": "A new shape must hold the same number of entries.",
    r"values to unpack|cannot unpack": (
        "The names on the left do not match the number of items on the right."
    ),
    r"cannot access local variable '(\w+)'": (
        "`{0}` has no value yet: no line that sets it has run on this input."
    ),
    r"bitwise_xor|for \^": (
        "In Python a power is written `**`. `^` works on the bits of whole numbers."
    ),
    r"division by zero": "This divides by 0.",
    r"'list' object has no attribute '(\w+)'": (
        "A list has no `{0}`. If you meant an array, use `np.array`."
    ),
    r"'tuple' object has no attribute '(\w+)'": (
        "A tuple has no `{0}`. Unpack it, or index it."
    ),
    r"Cannot interpret .* as a data type": (
        "A shape is one tuple, with brackets of its own."
    ),
}


def explain(error: BaseException) -> str:
    """For an exception that has just come out of the student's function."""
    entries = list(_entries(error.__traceback__))[1:]
    own = [
        entry for entry in entries if _is_students(entry.tb_frame, entries[0].tb_frame)
    ]
    rule = str(error)[:300]
    for pattern, words in _RULES.items():
        if match := re.search(pattern, rule):
            rule = words.format(*match.groups())
            break
    if isinstance(error, SystemExit):
        rule = "`sys.exit` ends the whole program. To leave a function, use `return`."
    for entry in entries:
        frame = entry.tb_frame
        if frame.f_code is Service.__call__.__code__:
            rule = _refusal(frame.f_locals["self"].name, frame.f_locals["args"])
    lines = _place(own[-1]) if own else []
    return "\n".join(filter(None, [*lines, rule]))


def _refusal(name: str, arguments: tuple[Any, ...]) -> str:
    """Why a function of the course's refused its arguments, in the student's terms."""
    for place, argument in enumerate(arguments, start=1):
        if isinstance(argument, np.ndarray) and argument.size == 0:
            return (
                f"Argument {place} of `{name}` is empty, with shape {argument.shape}. "
                "Look at where it is made: a slice is empty when its start is not "
                "before its end, or is past the last row."
            )
        if (
            isinstance(argument, np.ndarray)
            and argument.dtype.kind == "f"
            and np.isnan(argument).any()
        ):
            return (
                f"Argument {place} of `{name}` holds NaN, which an earlier step has "
                "made."
            )
    return (
        f"`{name}` cannot use the arguments that it gets here. Their order, shapes or "
        "values may be why."
    )


def _entries(entry: TracebackType | None) -> Iterator[TracebackType]:
    while entry:
        yield entry
        entry = entry.tb_next


def _is_students(frame: FrameType, first: FrameType) -> bool:
    return frame.f_globals is first.f_globals and not str(
        frame.f_globals.get("__name__")
    ).startswith("rbm")


def _place(entry: TracebackType) -> list[str]:
    frame = entry.tb_frame
    code = entry.tb_frame.f_code
    lines = linecache.getlines(code.co_filename)
    if not 0 < entry.tb_lineno <= len(lines):
        return []
    function = code.co_qualname.partition(".")[0]
    line = lines[entry.tb_lineno - 1].strip()[:200]
    where = f"In `{function}`, line {entry.tb_lineno} of the cell: `{line}`"
    span = next(itertools.islice(code.co_positions(), entry.tb_lasti // 2, None))
    facts = {}
    with contextlib.suppress(SyntaxError):
        for node in _operands(ast.parse("".join(lines)), span, entry.tb_lineno):
            # An operand may be the very thing that fails.
            with contextlib.suppress(Exception, SystemExit):
                value = eval(
                    compile(ast.Expression(node), "", "eval"),
                    frame.f_globals | frame.f_locals,
                )
                facts[ast.unparse(node)] = _sketch(value)
    shown = [f"`{text}` {fact}" for text, fact in facts.items() if fact][:6]
    return [where, f"There, {listing(shown)}."] if shown else [where]


def _operands(tree: ast.AST, span: tuple, line: int) -> list[ast.expr]:
    """The parts of the operation that failed, then the variables on its line."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.expr | ast.stmt)]
    parts: list[ast.expr] = []
    for node in nodes:
        if (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset) == span:
            for child in ast.iter_child_nodes(node):
                if isinstance(node, ast.Call) and isinstance(child, ast.Attribute):
                    child = child.value  # The object whose method is called.
                inner = (
                    child.elts if isinstance(child, ast.List | ast.Tuple) else [child]
                )
                parts += [part for part in inner if isinstance(part, ast.expr)]
    names = [
        node for node in nodes if isinstance(node, ast.Name) and node.lineno == line
    ]
    parts += sorted(names, key=lambda name: name.col_offset)
    texts = [
        ast.unparse(part)
        for part in parts
        if not isinstance(part, ast.Constant | ast.Slice | ast.Starred)
    ]
    return [ast.parse(text, mode="eval").body for text in texts]


def _sketch(value: Any) -> str:
    if isinstance(value, np.ndarray):
        kinds = {"b": ", of True and False", "i": ", of integers"}
        return f"has shape {value.shape}{kinds.get(value.dtype.kind, '')}"
    if isinstance(value, list):
        return f"is a list of {len(value)}"
    if isinstance(value, tuple):
        return f"is a tuple of {len(value)}"
    if isinstance(value, float):
        rounded = float(f"{value:.4g}")
        return f"is {rounded}"
    if isinstance(value, Number) or value is None:
        return f"is {value}"
    return ""


def did_not_run(error: BaseException) -> Verdict:
    """For a cell that failed before its function was defined."""
    if isinstance(error, SyntaxError):
        line = (
            f": `{error.text.strip()[:200]}`"
            if error.text and error.text.strip()
            else ""
        )
        advice = (
            f"Line {error.lineno} of its cell is not valid Python ({error.msg}){line}"
        )
        return Verdict.of(
            Symptom.SYNTAX_ERROR, f"{advice}\nMend it, and run that cell again."
        )
    reason = traceback.format_exception_only(error)[-1].strip()[:200]
    advice = (
        f"Its cell stopped before it reached the `def`, with {reason}\n"
        "Mend that, and run the cell again."
    )
    return Verdict.of(Symptom.DID_NOT_RUN, advice)
