"""Synthetic procedures for the project, model-labelled.

Each differs from a usual one in a few choices.
"""

_CHOOSE = """\
def fit(X, y, lam):
    centre, unit = X.mean(axis=0), {unit}
    Z = (X - centre) / unit
    u = np.linalg.solve(Z.T @ Z + {penalty} * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
    return {theta}
person = np.unique(groups, return_inverse=True)[1]
def score(lam):
    total = 0
    for new in {folds}:
        theta = fit(X[{old}], y[{old}], lam)
        total += np.sum((theta[0] + X[new] @ theta[1:] - y[new]) ** 2)
    return total
return fit(X, y, {pick}({lams}, key=score))"""
_ESTIMATE = """\
person, squares = np.unique(groups, return_inverse=True)[1], []
for new in {folds}:
    theta = choose_and_fit(X[{old}], y[{old}], groups[{old}])
    squares += list((theta[0] + X[new] @ theta[1:] - y[new]) ** 2)
return {result}"""
_USUAL = {
    "unit": "X.std(axis=0)",
    "penalty": "lam",
    "theta": "np.r_[y.mean() - centre @ (u / unit), u / unit]",
    "folds": "[person % 4 == k for k in range(4)]",
    "old": "~new",
    "pick": "min",
    "lams": "np.logspace(-4, 5, 19)",
    "result": "np.mean(squares)",
}


def choose(**changes):
    return _CHOOSE.format(**_USUAL | changes)


def estimate(**changes):
    return _ESTIMATE.format(**_USUAL | changes)


ANSWERS = {
    "choose_and_fit": [
        (choose(), ""),
        (choose(folds="[person % 5 == 0]", lams="10.0 ** np.arange(-2, 4)"), ""),
        (
            choose(
                folds="[person % 2 == 0, person % 2 == 1]", unit="np.ptp(X, axis=0)"
            ),
            "",
        ),
        (choose(penalty="lam * len(y)", folds="[person % 2 == 0]"), ""),
        (choose(lams="[10]"), "λ too large when there is no noise"),
        (choose(lams="np.logspace(0, 4, 9)"), "λ too large when there is no noise"),
        (
            choose(lams="np.logspace(-4, 1, 6)"),
            "λ too small when there is nothing to learn",
        ),
        (choose(old=":"), "λ too small when there is nothing to learn"),
        (choose(lams="[1e-5, 1e5]"), "λ is not chosen between the extremes"),
        (
            choose(unit="1", lams="np.logspace(-9, 12, 43)"),
            "the units of the columns matter",
        ),
        (choose(theta="np.r_[y.mean(), u]"), "wrong even on easy data"),
        (choose(theta="np.r_[0, u][:, None]", lams="[1]", folds="[]"), "wrong shape"),
    ],
    "estimate_error": [
        (estimate(), ""),
        (estimate(folds="[person % 5 == 0]"), ""),
        (estimate(folds="[person % 2 == 0]"), ""),
        (
            estimate(folds="[np.arange(len(y)) % 5 == k for k in range(5)]"),
            "the estimate leaks across a person",
        ),
        (estimate(old=":"), "the estimate flatters"),
        (estimate(result="np.mean(squares) ** 0.5"), "not a mean squared error"),
        (estimate(result="np.var(y)"), "not a mean squared error"),
    ],
}
