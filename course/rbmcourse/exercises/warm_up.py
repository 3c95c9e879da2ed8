"""The practice exercise of lesson 00."""

from rbmcourse.checks.exercise import Exercise, Mistake, small

EXERCISES = [
    Exercise(
        "centre",
        solution=lambda X: X - X.sum(axis=0) / len(X),
        cases=lambda rng: [{"X": small(rng, n, d)} for n, d in [(2, 2), (3, 2), (5, 4)]],
        practice=True,
        mistakes=[
            Mistake(
                "one mean for the whole table",
                "You subtract the same number everywhere. Each column has a mean of its own.",
                lambda X: X - X.mean(),
            ),
            Mistake(
                "wrong axis",
                "You average along each row. The axis that you name is the one that disappears.",
                lambda X: X - X.mean(axis=1),
            ),
            Mistake(
                "centred rows",
                "Your rows average to zero. It is the columns, the inputs, that should.",
                lambda X: X - X.mean(axis=1, keepdims=True),
            ),
        ],
        hints=[
            "X has shape (n, d). You need d means, one per column.",
            "The `mean` method takes an `axis`. Which one leaves an array of shape (d,)?",
        ],
    )
]
