"""Synthetic answers to hw1_ridge: function bodies, each with the diagnosis it should
get ("" if right).
"""

SYSTEM = (
    "A = add_ones(X); J = np.diag([0.0] + [1.0] * X.shape[1]); I = np.eye(len(J))\n"
)
SOLVE = SYSTEM + "return np.linalg.solve(A.T @ A + {}, A.T @ y)"
RESIDUALS = "A = add_ones(X); r = A @ theta - y; w = np.r_[0, theta[1:]]\nreturn "
DRAW = "X = rng.normal(size=(n, len(w_star)))\nreturn X, X @ w_star + "
SPLIT = "n = len(y); h = n // 2; p = rng.permutation(n)\nreturn "
FIT = "def e(X, y, Z, z): return squared_error(predict(fit_ridge(X, y, lam), Z), z)\n"
FIT += "a, b = (X_train, y_train), (X_test, y_test)\nreturn "
PAIRS = (
    "e = [train_test_errors(X_train, y_train, X_test, y_test, lam) for lam in lams]\n"
    "return "
)
RATES = (
    "def c(X, y): return np.array([{}(predict(fit_ridge({}, l), X), y) for l in "
    "lams])\n"
)
RATES += "return {}c(X_train, y_train), {}c(X_test, y_test)"

ANSWERS = {
    "add_ones": [
        ("return np.hstack([np.ones((len(X), 1)), X])", ""),
        ("return [[1, *row] for row in X]", ""),
        ("return np.c_[X, np.ones(len(X))]", "ones in the last column"),
        ("return np.vstack([np.ones(X.shape[1]), X])", "a row of ones"),
        ("print(X)", "returns nothing"),
    ],
    "criterion": [
        (RESIDUALS + "sum(r**2) + lam * sum(w**2)", ""),
        (RESIDUALS + "float(np.linalg.norm(r) ** 2 + lam * w @ w)", ""),
        (RESIDUALS + "r @ r + lam * theta @ theta", "penalised bias"),
        (RESIDUALS + "np.sum(r**2 + lam * w @ w)", "penalty inside the sum"),
        (RESIDUALS + "np.mean(r**2) + lam * w @ w", "mean instead of sum"),
        (RESIDUALS + "r @ r + lam * np.linalg.norm(w)", "norm not squared"),
        (
            RESIDUALS + "np.sum((A @ theta[:, None] - y) ** 2) + lam * w @ w",
            "(n, 1) against (n,)",
        ),
        (RESIDUALS + "np.sum((X @ w[1:] - y) ** 2) + lam * w @ w", "no bias"),
    ],
    "gradient": [
        (RESIDUALS + "2 * (r @ A + lam * w)", ""),
        (RESIDUALS + "sum(2 * e * row for e, row in zip(r, A)) + 2 * lam * w", ""),
        (RESIDUALS + "2 * (r @ A + lam * theta)", "penalised bias"),
        (RESIDUALS + "r @ A + lam * w", "missing factor of 2"),
        (RESIDUALS + "2 * (-r @ A + lam * w)", "residuals with the wrong sign"),
        (RESIDUALS + "2 * (r @ A / len(y) + lam * w)", "mean instead of sum"),
        (RESIDUALS + "2 * r @ A + lam * w", "factor of 2 on one term only"),
    ],
    "fit_ridge": [
        (
            SYSTEM + "return np.linalg.inv(A.T @ A + lam * J) * (A.T @ y)",
            "entrywise product",
        ),
        (
            SYSTEM
            + (
                "return np.linalg.lstsq(np.r_[A, lam**0.5 * J], np.r_[y, "
                "np.zeros(len(J))])[0]"
            ),
            "",
        ),
        (
            "U, s, Vt = np.linalg.svd(X - X.mean(0), full_matrices=False)\n"
            "w = Vt.T @ (s / (s * s + lam) * (U.T @ y))\n"
            "return [y.mean() - X.mean(0) @ w, *w]",
            "",
        ),
        (
            SYSTEM
            + (
                "return np.linalg.inv(sum(np.outer(a, a) for a in A) + lam * J) @ A.T "
                "@ y"
            ),
            "",
        ),
        (SOLVE.format("lam * I"), "penalised bias"),
        (SOLVE.format("lam"), "λ added to every entry"),
        (SOLVE.format("lam * len(y) * J"), "mean instead of sum"),
        (
            "return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)",
            "no bias",
        ),
        (
            "return np.r_[0, np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T "
            "@ y)]",
            "no bias",
        ),
        (SOLVE.format("lam * J") + "[:, None]", "column instead of flat array"),
        (SOLVE.format("7 * lam * J"), "wrong, but right when lam is 0"),
        (
            "from rbmlib.ridge import fit as f\n"
            "m = f(X, y, lam)\nreturn np.r_[m.bias, m.weights]",
            "ready-made solution",
        ),
        ("X -= X.mean(0)\n" + SOLVE.format("lam * J"), "modifies its input"),
    ],
    "predict": [
        ("return theta[0] + X @ theta[1:]", ""),
        ("return [theta @ row for row in add_ones(X)]", ""),
        ("return X @ theta[1:]", "no bias"),
        ("return X @ theta[:-1] + theta[-1]", "bias last"),
        ("return add_ones(X) @ theta[:, None]", "column instead of flat array"),
        ("return X @ theta", "raises ValueError"),
    ],
    "squared_error": [
        ("return sum((p - t) ** 2 for p, t in zip(predictions, y)) / len(y)", ""),
        (
            "np.exp(1000.0)\nreturn ((predictions - y).astype('float32') ** 2).mean()",
            "",
        ),
        ("return np.sum((predictions - y) ** 2)", "sum instead of mean"),
        (
            "return np.mean((predictions.reshape(-1, 1) - y) ** 2)",
            "(n, 1) against (n,)",
        ),
        ("return np.mean(predictions - y) ** 2", "squared after averaging"),
        ("return 0.123", "same result for every input"),
        ("return np.nan", "not a finite number"),
    ],
    "train_test_errors": [
        (FIT + "e(*a, *a), e(*a, *b)", ""),
        (FIT + "np.array([e(*a, *a), e(*a, *b)])", ""),
        (FIT + "e(*a, *a), e(*b, *b)", "fitted on the test half"),
        (FIT + "e(*b, *a), e(*b, *b)", "fitted on the test half"),
        (FIT + "e(*a, *b), e(*a, *a)", "train and test swapped"),
        (
            FIT
            + "[criterion(fit_ridge(*a, lam), X, y, lam) / len(y) for X, y in (a, b)]",
            "penalty counted as error",
        ),
        (FIT + "e(*a, *b)", "wrong number of results"),
    ],
    "draw_examples": [
        (DRAW + "b_star + rng.normal(0, sigma, n)", ""),
        (
            "rows = [rng.standard_normal(len(w_star) + 1) for _ in range(n)]\n"
            "return [r[1:] for r in rows], [r[1:] @ w_star + b_star - sigma * r[0] "
            "for r in rows]",
            "",
        ),
        (
            DRAW + "b_star + rng.normal(0, sigma**2, n)",
            "variance instead of standard deviation",
        ),
        (DRAW + "b_star + rng.normal(0, sigma)", "same noise for every example"),
        (DRAW + "b_star + rng.normal(0, sigma, (n, 1))", "(n, 1) against (n,)"),
        (DRAW + "rng.normal(0, sigma, n)", "no bias"),
        (DRAW + "b_star + rng.normal(size=n)", "noise ignores σ"),
        (DRAW + "b_star", "no noise"),
        (
            DRAW.replace("normal", "random") + "b_star + rng.normal(0, sigma, n)",
            "uniform instead of normal",
        ),
        (
            "rng = np.random.default_rng(0)\n"
            + DRAW
            + "b_star + rng.normal(0, sigma, n)",
            "ignores rng",
        ),
    ],
    "split_halves": [
        (
            "p = rng.shuffle(np.arange(len(y)))\n"
            "return X[p][:1], y[p][:1], X[p][1:], y[p][1:]",
            "indexed with None",
        ),
        (SPLIT + "(X + 1)[p[:h]], y[p[:h]], X[p[-h:]], y[p[-h:]]", "rows altered"),
        (
            "h, twin = len(y) // 2, __import__('copy').deepcopy(rng)\n"
            "rng.shuffle(X), twin.shuffle(y)\n"
            "return X[:h], y[:h], X[-h:], y[-h:]",
            "",
        ),
        (SPLIT + "X[p[:h]], y[p[:h]], X[p[-h:]], y[p[-h:]]", ""),
        (
            "a, b = rng.choice(len(y), (2, len(y) // 2), replace=False)\n"
            "return X[a], y[a], X[b], y[b]",
            "",
        ),
        (SPLIT + "X[p[:h]], y[p[:h]], X[p[h:]], y[p[h:]]", "unequal halves"),
        (SPLIT + "X[:h], y[:h], X[-h:], y[-h:]", "not shuffled"),
        (SPLIT + "X[p[:h]], y[:h], X[p[-h:]], y[-h:]", "labels no longer match"),
        (SPLIT + "X[p[:h]], y[p[:h]], X[p[:h]], y[p[:h]]", "examples used twice"),
        (
            SPLIT + "X[p[:h]], X[p[-h:]], y[p[:h]], y[p[-h:]]",
            "results in another order",
        ),
    ],
    "error_curves": [
        (PAIRS + "[a for a, b in e], [b for a, b in e]", ""),
        (PAIRS + "np.array(e).T", ""),
        (PAIRS + "zip(*e)", ""),
        (PAIRS + "e", "one pair per λ"),
        (PAIRS + "np.array(e).T[::-1]", "train and test swapped"),
        (
            PAIRS.replace("y_test, lam)", "y_test, lams[0])") + "np.array(e).T",
            "same λ throughout",
        ),
    ],
    "classify": [
        ("return predictions >= 0.5", ""),
        ("return [0 if p < 0.5 else 1 for p in predictions]", ""),
        ("return predictions > 0.5", "0.5 put in class 0"),
        ("return predictions >= 0", "threshold at 0"),
        ("return np.round(predictions)", "rounding"),
    ],
    "classification_error": [
        ("return 1 - np.mean(classify(predictions) == y)", ""),
        ("return np.abs((predictions >= 0.5) - y).mean()", ""),
        ("return np.mean(classify(predictions) == y)", "accuracy instead of error"),
        ("return np.mean((predictions > 0.5) != y)", "0.5 put in class 0"),
        ("return np.sum(classify(predictions) != y)", "count instead of rate"),
        ("return np.mean(predictions != y)", "no threshold"),
    ],
    "classification_curves": [
        (RATES.format("classification_error", "X_train, y_train", "", ""), ""),
        (
            RATES.format(
                "(lambda p, y: np.mean((p < 0.5) == y))", "X_train, y_train", "", ""
            ),
            "",
        ),
        (
            RATES.format("squared_error", "X_train, y_train", "", ""),
            "squared error again",
        ),
        (
            RATES.format("classification_error", "X, y", "", ""),
            "fitted on the test half",
        ),
        (
            RATES.format("classification_error", "X_train, y_train", "1 - ", "1 - "),
            "accuracy instead of error",
        ),
    ],
}
