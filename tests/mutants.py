"""Wrong answers made by machine from each solution, and inputs that show whether one is
really wrong.
"""

import ast
import pickle
import re
from itertools import pairwise

import nbformat
import numpy as np

from rbmcourse import kit
from rbmcourse.checks.exercise import Service

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
}
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
LOOKALIKES = [
    {"min", "max"},
    {"sum", "mean", "median", "max"},
    {"std", "var"},
    {"ones", "zeros"},
    {"exp", "log"},
]
# Each is harmless on tame data: sorted, positive, small, rounded or without repeats.
WRAPPERS = [
    *(
        "abs({})",
        "np.sort({})",
        "np.sort({})[::-1]",
        "np.unique({})",
        "np.squeeze({})",
        "np.round({}, 2)",
    ),
    *(
        "np.maximum({}, 0)",
        "np.clip({}, -3, 3)",
        "np.minimum({}, 1)",
        "np.ceil({})",
        "int({})",
        "({})[::-1]",
    ),
    *("np.transpose({})", "np.max({})", "np.min({})", "({})[:-1]", "({})[1:]"),
]


def solutions():
    """The source of each exercise's worked answer, by its name."""
    # Lesson 00 has the reader mend it.
    texts = ["def centre(X):\n    return X - X.mean(axis=0)"]
    for path in sorted(kit.ROOT.glob("assignments/source/hw[123]*/*.ipynb")):
        texts += [
            c.source
            for c in nbformat.read(path, 4).cells
            if "BEGIN SOLUTION" in c.source
        ]
    for path in sorted(kit.ROOT.glob("notebooks/*.ipynb")):
        for c in nbformat.read(path, 4).cells:
            texts += re.findall(
                r"(?s)Solution</summary>.*?```python\n(.*?)```", c.source
            )
    return {
        re.match(r"def (\w+)", text)[1]: text
        for text in texts
        if text.startswith("def ")
    }


def mutants(source):
    function = ast.parse(source).body[0]
    variables = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    variables |= {
        n.id
        for n in ast.walk(function)
        if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    found = set()
    pickled = pickle.dumps(function)  # Much quicker than deepcopy.
    for place, node in enumerate(ast.walk(function)):
        for replacement in _replacements(node, variables):
            mutant = pickle.loads(pickled)
            _Replace(list(ast.walk(mutant))[place], replacement).visit(mutant)
            found.add(ast.unparse(mutant))
    # Without its brackets, np.c_ is an endless sequence, which numpy tries to read.
    found = {code for code in found if not re.search(r"np\.[cr]_(?!\[)", code)}
    return sorted(found - {ast.unparse(function)})


class _Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def _replacements(node, variables):
    def parsed(text):
        return ast.parse(text, mode="eval").body

    def alike(word):
        return sorted(other for words in LOOKALIKES if word in words for other in words)

    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    match node:
        case ast.BinOp(left, operator, right):
            yield from (
                ast.BinOp(left, other(), right)
                for other in OPERATORS.get(type(operator), [])
            )
            yield from (left, right, ast.BinOp(right, operator, left))
        case ast.Compare(left, _, rights):
            yield from (ast.Compare(left, [other()], rights) for other in COMPARISONS)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(int(number) | float(number)):
            yield from map(
                parsed, (f"{number + 1}", f"{number - 1}", f"{number * 0.9}")
            )
        case ast.Subscript(value):
            yield from (
                value,
                parsed(f"np.max({ast.unparse(value)})"),
                parsed(f"np.min({ast.unparse(value)})"),
            )
        case ast.Attribute(value, name):
            yield from (
                [value]
                if name == "T"
                else (ast.Attribute(value, other) for other in alike(name))
            )
        case ast.Name(name):
            yield from map(
                parsed, sorted(variables) if name in variables else alike(name)
            )
        case ast.Call(function, arguments, keywords):
            yield from (
                (ast.Call(function, arguments, []), *arguments[:1])
                if keywords
                else arguments[:1]
            )
            whole = arguments[0] if arguments else getattr(function, "value", function)
            yield from (parsed(f"({ast.unparse(whole)})[{end}]") for end in (0, -1))
    is_variable = isinstance(node, ast.Name) and node.id in variables
    if is_variable or isinstance(node, ast.BinOp | ast.Call | ast.Subscript):
        yield from (parsed(wrapper.format(ast.unparse(node))) for wrapper in WRAPPERS)


def allowed_input(name, rng):
    """Anything that the questions allow, by its name there.

    It shares nothing with the checks' cases.
    """
    n, m, d, q, r = rng.integers(1, 9, 5).tolist()
    scale = rng.choice([0.3, 1, 4])
    decimals = rng.choice([0, 6, 6])  # Whole numbers bring ties and zeros.

    def real(*shape):
        return (scale * rng.standard_normal(shape)).round(decimals)

    def share(*shape):
        return rng.random(shape).round(decimals)

    def layers(widths):
        return [
            (real(above, below), real(below), real(above))
            for below, above in pairwise(widths)
        ]

    def fit_layer(data, size):
        W = np.cos(
            np.outer(
                np.arange(1, size + 1), 1 + data.mean(axis=0) + np.arange(data.shape[1])
            )
        )
        return 3 * W, data.mean(axis=0), -W @ data.std(axis=0)

    k = int(rng.integers(2, 6))
    sizes = np.cumsum(rng.integers(1, 4, n)).tolist()
    widths = [q, *rng.integers(1, 6, rng.integers(0, 3)), r]
    lams = (10 ** rng.uniform(-3, 3, m)).tolist()
    values = {
        **{
            "X": real(n, d),
            "y": real(n),
            "theta": real(d + 1),
            "lam": lams[0],
            "lams": lams,
        },
        **{
            "X_train": real(n, d),
            "y_train": real(n),
            "X_test": real(m, d),
            "y_test": real(m),
        },
        **{"predictions": real(n) / 2, "t": real(n, d), "x": real(n), "w": real(n)},
        **{
            "W": real(r, q),
            "b": real(q),
            "c": real(r),
            "V": share(n, q),
            "H": share(n, r),
        },
        **{
            "rate": rng.uniform(0.01, 0.9),
            "batch_size": m,
            "epochs": k - 1,
            "steps": m - 1,
        },
        **{
            "layers": layers(widths),
            "layer": layers([q, r])[0],
            "fit_layer": Service("fit_layer", fit_layer),
        },
        **{
            "train": share(n, q),
            "validation": share(m, q),
            "n_layers": int(rng.integers(1, 4)),
        },
        **{
            "sizes": sizes,
            "errors": abs(real(n)),
            "tolerance": rng.random(),
            "target": abs(float(real())),
        },
        **{
            "n": n + k,
            "d": d,
            "sigma": scale * rng.random(),
            "k": k,
            "i": int(rng.integers(k)),
        },
        **{"r": real(n), "h": rng.uniform(0.01, 0.95, n), "energies": real(n)},
        **{
            "E_off": float(real()),
            "E_on": float(real()),
            "Z0": 10 * rng.random(),
            "F0": real(n),
            "F1": real(n),
        },
        **{"shares": rng.dirichlet(np.ones(n + 1)), "p": rng.dirichlet(np.ones(n + 1))},
        **{
            "labels": rng.integers(k, size=n),
            "places": real(m),
            "steepness": 10 * rng.random(),
        },
        **{"X_fit": real(n + 1, d) + rng.random((n + 1, d)), "X_new": real(m, d)},
        **{"groups": rng.permutation(np.r_[:6, rng.integers(6, size=n)]) * k},
        **{
            "w_star": real(d),
            "b_star": float(real()),
            "P": share(n, q),
            "rng": np.random.default_rng(n),
        },
        **{"chosen": (rng.permutation(6)[:k] * k).tolist()},
    }
    network = {"W1": real(r, d), "b1": real(r), "W2": real(k, r), "b2": real(k)}
    network["Y"] = np.eye(k)[values["labels"]]
    own = {
        "logistic_gradient": {"w": real(d), "b": float(real()), "y": share(n).round()},
        "network_gradients": network,
        "network_step": network,
        "decode": network | {"code": share(n, k), "b1": real(d), "b2": real(r)},
        "relu_deviation": {"n_inputs": n * m * d},
        "kept_by_stopping": {"eigenvalues": 2 * share(n)},
        "extrapolate": {
            "ns": 10.0 * rng.permutation(9)[:k] + 5,
            "errors": rng.uniform(0.05, 4, k),
            "n": 30 * n,
        },
        "example_gradient": {"y": float(real())},
        "descend": {"w": float(real()), "target": float(real())},
        "expected_train_error": {"n": n},
        "share_of_drop": {
            "errors": np.r_[values["errors"].min() + rng.random(), values["errors"]]
        },
        "classification_error": {"y": share(n).round()},
        "classification_curves": {
            **{
                "y_train": share(2 * n + 1).round(),
                "X_train": rng.normal(size=(2 * n + 1, d)),
            },
            **{"y_test": share(m).round(), "X_test": rng.normal(size=(m, d))},
        },
        "split_halves": {"X": real(n + 1, d), "y": real(n + 1)},
        "train_epochs": {"X": share(n, q)},
        "baseline_error": {"X": share(n, d), "X_test": share(m, d)},
    }
    return values | own.get(name, {})
