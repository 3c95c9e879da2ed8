"""Synthetic answers to hw2_rbm and hw3_topology, laid out as in answers_ridge."""

A = "a = V @ W.T + c\nreturn "
UP = "P = hidden_probabilities(W, b, c, V)\n"
DOWN = "visible_probabilities(W, b, c, {})"
CHAIN = UP + (
    "V2 = visible_probabilities(W, b, c, P); P2 = hidden_probabilities(W, b, c, "
    "V2); n = len(V)\n"
)
CHAIN += "dW, db, dc = P.T @ V - P2.T @ V2, (V - V2).sum(0), (P - P2).sum(0)\n"
LOOP = "for _ in range({}):\n    for i in range(0, {}, batch_size):\n"
LOOP += "        {}cd_update(W, b, c, X[i:i + batch_size], rate)\nreturn W, b, c"
DIFFERENCE = "D = go_down(layers, go_up(layers, V)) - V\nreturn "
ENERGY = "W, b, c = layer; H = sgm(V @ W.T + c); E = -(H @ W * V).sum(1)\nreturn "
LIMIT = "limit = errors.min() + tolerance * (errors[0] - errors.min())\n"
SEARCH = """layers, chosen, table = [], [], []
for _ in range(n_layers):
    row = np.array([reconstruction_error(layers + [fit_layer({0}, s)], {1}) for s in sizes])
    chosen.append({2}); table.append(row)
    layers.append(fit_layer({0}, {3}))
return chosen, table"""
FEATURES, PLATEAU = "go_up(layers, train)", "plateau(sizes, row, tolerance)"
PAIR = "def e(i, j):\n    one = fit_layer(train, i)\n"
PAIR += "    return reconstruction_error([one, fit_layer({}, j)], {})\n"
PAIR += "return [[e({}) for j in sizes] for i in sizes]"

ANSWERS = {
    "sigmoid": [
        ("return 1 / (1 + np.exp(-t))", ""),
        ("return (np.tanh(t / 2) + 1) / 2", ""),
        ("return np.exp(t) / (1 + np.exp(t))", "overflow"),
        ("return 1 / (1 + np.exp(t))", "wrong sign"),
    ],
    "hidden_probabilities": [
        ("return [sigmoid(W @ v + c) for v in V]", ""),
        (A + "1 / (1 + np.exp(-a))", ""),
        ("return sigmoid(V @ W.T + b)", "swapped biases"),
        ("return sigmoid(V @ W + c)", "transposed weights"),
        (A + "a", "no sigmoid"),
    ],
    "visible_probabilities": [
        ("return sigmoid(W.T @ H.T + b[:, None]).T", ""),
        ("return sigmoid(np.einsum('ni,ij->nj', H, W) + b)", ""),
        ("return sigmoid(H @ W + c)", "swapped biases"),
        ("return sigmoid(H @ W.T + b)", "transposed weights"),
        ("return sigmoid(H @ W)", "no bias"),
    ],
    "energy": [
        ("return [-h @ W @ v - b @ v - c @ h for v, h in zip(V, H)]", ""),
        ("return -np.diag(H @ W @ V.T) - V @ b - H @ c", ""),
        ("return -H @ W @ V.T - V @ b - H @ c", "every v with every h"),
        ("return np.diag(H @ W @ V.T) + V @ b + H @ c", "wrong sign"),
        ("return -np.diag(H @ W @ V.T) - V @ c - H @ b", "swapped biases"),
    ],
    "free_energy": [
        (A + "-V @ b - (np.maximum(a, 0) + np.log1p(np.exp(-abs(a)))).sum(1)", ""),
        (A + "-V @ b - np.where(a > 30, a, np.log(1 + np.exp(a))).sum(1)", ""),
        (A + "-V @ b - np.log(1 + np.exp(a)).sum(1)", "overflow"),
        (A + "-np.logaddexp(0, a).sum(1)", "no visible bias term"),
        (A + "V @ b + np.logaddexp(0, a).sum(1)", "wrong sign"),
    ],
    "sample_units": [
        ("return P", "returns probabilities"),
        ("return rng.binomial(1, P)", ""),
        ("return [[rng.uniform() > 1 - p for p in row] for row in P]", ""),
        ("return P > 0.5", "thresholding instead of sampling"),
        ("return rng.random(P.shape[1]) < P", "one random vector for the whole batch"),
        ("return rng.random((len(P), 1)) < P", "one random number per row"),
        ("return rng.random(P.shape) > P", "comparison reversed"),
        ("return np.random.random(P.shape) < P", "ignores rng"),
    ],
    "gibbs_step": [
        ("return V", "returns its input"),
        ("return sample_units(hidden_probabilities(W, b, c, V), rng)", "half a step"),
        (
            "H = sample_units(sigmoid(V @ W + c), rng)\n"
            "return sample_units(sigmoid(H @ W.T + b), rng)",
            "transposed weights",
        ),
        (UP + f"return rng.binomial(1, {DOWN.format('rng.binomial(1, P)')})", ""),
        (
            "H = rng.logistic(size=(len(V), len(c))) < V @ W.T + c\n"
            "return rng.spawn(1)[0].logistic(size=V.shape) < H @ W + b",
            "",
        ),
        (
            UP + f"return sample_units({DOWN.format('P')}, rng)",
            "hidden units not sampled",
        ),
        (UP + f"return {DOWN.format('sample_units(P, rng)')}", "returns probabilities"),
        (
            UP + f"return {DOWN.format('1.0 * (P > 0.5)')} > 0.5",
            "thresholding instead of sampling",
        ),
        (
            UP + f"return sample_units({DOWN.format('1.0 * (P > 0.5)')}, rng)",
            "thresholding instead of sampling",
        ),
        (
            UP
            + (
                "return rng.random(len(b)) < "
                f"{DOWN.format('1.0 * (rng.random(len(c)) < P)')}"
            ),
            "one random vector for the whole batch",
        ),
        (
            "return sample_units(sigmoid(sample_units(sigmoid(V @ W.T + b), rng) @ W "
            "+ c), rng)",
            "swapped biases",
        ),
    ],
    "cd_update": [
        (
            CHAIN
            + (
                "W += rate * dW / n; b += rate * db / n; c += rate * dc / n\n"
                "return W, b, c"
            ),
            "",
        ),
        (
            CHAIN
            + "return [p + rate * d / n for p, d in zip((W, b, c), (dW, db, dc))]",
            "",
        ),
        (
            CHAIN + "return W - rate * dW / n, b - rate * db / n, c - rate * dc / n",
            "the update's sign",
        ),
        (
            CHAIN + "return W + rate * dW, b + rate * db, c + rate * dc",
            "no division by the batch size",
        ),
        (
            CHAIN + "return W + rate * dW, b + rate * db / n, c + rate * dc / n",
            "no division by the batch size",
        ),
        (
            CHAIN + "return W + rate * dW.mean(), b + rate * db / n, c + rate * dc / n",
            "mean without an axis",
        ),
        (
            CHAIN + "return W + rate * dW.T / n, b + rate * db / n, c + rate * dc / n",
            "transposed weights",
        ),
        (
            CHAIN + "return W + rate * dW / n, b + rate * dc / n, c + rate * db / n",
            "swapped biases",
        ),
    ],
    "train_epochs": [
        (LOOP.format("epochs", "X.shape[0]", "W, b, c = "), ""),
        (
            "p = W, b, c\nfor rows in np.split(X, range(batch_size, len(X), "
            "batch_size)) * epochs:\n    p = cd_update(*p, rows, rate)\n"
            "return p",
            "",
        ),
        (
            "for rows in np.array_split(X, -(-len(X) // batch_size)) * epochs:\n"
            "    W, b, c = cd_update(W, b, c, rows, rate)\nreturn W, b, c",
            "wrong, but right when all the rows of X are equal",
        ),
        (LOOP.format("1", "len(X)", "W, b, c = "), "one epoch only"),
        (
            LOOP.format("epochs", "len(X) - batch_size + 1", "W, b, c = "),
            "last batch dropped",
        ),
        (LOOP.format("epochs", "len(X)", ""), "updates thrown away"),
    ],
    "go_up": [
        ("for W, b, c in layers: V = 1 / (1 + np.exp(-V @ W.T - c))\nreturn V", ""),
        (
            "return go_up(layers[1:], sgm(V @ layers[0][0].T + layers[0][2])) if "
            "layers else V",
            "",
        ),
        ("for W, b, c in layers: V = sgm(V @ W.T + b)\nreturn V", "swapped biases"),
        (
            "for W, b, c in layers: return sgm(V @ W.T + c)\nreturn V",
            "first layer only",
        ),
    ],
    "go_down": [
        ("for W, b, c in reversed(layers): H = sgm(H @ W + b)\nreturn H", ""),
        (
            "for i in range(len(layers)): H = sgm(H @ layers[~i][0] + layers[~i][1])\n"
            "return H",
            "",
        ),
        (
            "for W, b, c in layers: H = sgm(H @ W + b)\nreturn H",
            "wrong order coming down",
        ),
        (
            "for W, b, c in layers[::-1]: H = sgm(H @ W.T + b)\nreturn H",
            "transposed weights",
        ),
        (
            "layers.reverse()\nfor W, b, c in layers: H = sgm(H @ W + b)\nreturn H",
            "modifies its input",
        ),
    ],
    "reconstruction_error": [
        (DIFFERENCE + "np.linalg.norm(D, axis=1).mean()", ""),
        (DIFFERENCE + "sum((d @ d) ** 0.5 for d in D) / len(D)", ""),
        (DIFFERENCE + "(D**2).sum(1).mean()", "squared distance"),
        (DIFFERENCE + "np.linalg.norm(D)", "one norm for the whole batch"),
        (DIFFERENCE + "(D**2).sum(1).mean() ** 0.5", "square root after the mean"),
    ],
    "induced_energy": [
        (ENERGY + "np.mean(E - V @ b - H @ c)", ""),
        (ENERGY + "E.mean() - V.mean(0) @ b - H.mean(0) @ c", ""),
        (ENERGY + "np.mean(-H @ W @ V.T - V @ b - H @ c)", "every v with every h"),
        (ENERGY + "E.mean()", "bias terms left out"),
        (ENERGY + "-np.mean(E - V @ b - H @ c)", "wrong sign"),
    ],
    "plateau": [
        (LIMIT + "return np.array(sizes)[errors <= limit].min()", ""),
        (LIMIT + "for s, e in zip(sizes, errors):\n    if e <= limit: return s", ""),
        ("return sizes[np.argmin(errors)]", "argmin instead of the plateau"),
        (
            LIMIT + "for s, e in zip(sizes, errors):\n    if e < limit: return s",
            "wrong when an error is exactly at the limit, which is good enough",
        ),
        (LIMIT + "return np.argmax(errors <= limit)", "index instead of size"),
        (
            "return sizes[np.argmax(errors <= errors.min() * (1 + tolerance))]",
            "tolerance as a share of the best error",
        ),
    ],
    "greedy_search": [
        (SEARCH.format(FEATURES, "validation", PLATEAU, "chosen[-1]"), ""),
        (
            SEARCH.format(
                "(go_up(layers, train) if layers else train)",
                "validation",
                PLATEAU,
                "chosen[-1]",
            ),
            "",
        ),
        (
            SEARCH.format("train", "validation", PLATEAU, "chosen[-1]"),
            "layer 2 trained on pixels",
        ),
        (
            SEARCH.format(FEATURES, "validation", "sizes[row.argmin()]", "chosen[-1]"),
            "argmin instead of the plateau",
        ),
        (
            SEARCH.format(FEATURES, "train", PLATEAU, "chosen[-1]"),
            "scored on the training set",
        ),
        (
            SEARCH.format(FEATURES, "validation", PLATEAU, "sizes[-1]"),
            "another candidate kept",
        ),
    ],
    "joint_errors": [
        (PAIR.format("go_up([one], train)", "validation", "i, j"), ""),
        (PAIR.format("sgm(train @ one[0].T + one[2])", "validation", "i, j"), ""),
        (
            PAIR.format("go_up([one], train)", "validation", "j, i"),
            "rows and columns swapped",
        ),
        (
            PAIR.replace("[one, ", "[").format(
                "go_up([one], train)", "go_up([one], validation)", "i, j"
            ),
            "top layer scored alone",
        ),
        (PAIR.format("train", "validation", "i, j"), "layer 2 trained on pixels"),
    ],
}
