"""Synthetic written answers to hw1_ridge, for the demo.

All are short, and each misses something.
"""

WRITTEN = {
    "proof": [
        r"The gradient of $C$ is $2\tilde X^\top(\tilde X\theta "
        r"- y) + 2\lambda J\theta$. Set it to 0 to get (1).",
        r"$C = \lVert \tilde X\theta - y \rVert^2 + \lambda \lVert "
        r"\theta \rVert^2$ is a sum of squares, so it is convex.",
        r"Differentiating gives $$\tilde X^\top \tilde X\theta + "
        r"\lambda\theta = \tilde X^\top y.$$ A zero slope is a minimum.",
    ],
    "recovery": [
        "The row with no noise, because the fit has to be exact there.",
        "The last row, since it has the most data. The bug would show.",
        "With σ = 0. It would miss the bug, since the true b is 0 as well.",
    ],
    "more_examples": [
        "0.6 and 1.7, then 0.9 and 1.1. The gap is about five times smaller.",
        "They need about 100 examples. With 40, their training error is 0.",
        "Both errors go to 1, so the number of inputs does not matter.",
    ],
    "penalty": [
        "λ = 1 is best for both. It gains 9 at n = 5, and 0.03 at n = 20.",
        "With one example, the bias does all the work, and it is not penalised.",
        "λ = 100 underfits at n = 20: its training error is 2.6, above the noise.",
    ],
    "noise": [
        "4 and about 2. The better λ changes between σ = 1 and σ = 2.",
        "Both double, because the noise doubles.",
        "Shrinking costs the same at any σ, so the second factor is smaller.",
    ],
    "negative_lambda": [
        "Between −3.2 and −4. The weights explode there. Then it is a maximum.",
        "No: λ = 0 minimises the training error. The fifth row is a saddle.",
        "There is always a minimum, since the equation has a solution.",
    ],
    "u_curve": [
        "λ = 3, with 0.12. Both 1 and 10 are close.",
        "Their grid jumps over the dip, so they would think that nothing works.",
        "The curve is a U, so a middle value is best.",
    ],
    "choosing_lambda": [
        "0.001 and 10000, which cost 0.29 and 0.25. I would use cross-validation.",
        "I flipped 30 labels, and the best λ rose from 3 to 10.",
        "I would report the lowest point, since it was measured on the test half.",
    ],
    "two_measures": [
        "3 for both. The squared error grows 2.4 times, and the other 1.25 times.",
        "(0.1, 0.45) is closer than (−2, 3), but gets one class wrong.",
        "The two measures always agree, since they use the same predictions.",
    ],
}
