"""Networks, against finite differences and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

import rbmlib
from rbmlib import network
from rbmlib.network import train_autoencoder, train_classifier
from rbmlib.optimisers import Adam

IMAGES, LABELS = load_digits(return_X_y=True)
ORDER = np.random.default_rng(0).permutation(len(LABELS))
X, X_NEW = np.split(IMAGES[ORDER] / 16, [1300])
Y, Y_NEW = np.split(LABELS[ORDER], [1300])


@pytest.mark.parametrize("activation", ["sigmoid", "relu", "linear"])
@pytest.mark.parametrize("loss", [network.cross_entropy, network.squared_loss])
def test_gradients_are_the_measured_slopes(activation, loss):
    rng = np.random.default_rng(0)
    layers = [
        network.Layer(rng.normal(size=(out, into)), rng.normal(size=out), activation)
        for into, out in [(4, 5), (5, 5), (5, 3)]
    ]
    inputs, targets = rng.normal(size=(6, 4)) / 2, np.eye(3)[rng.integers(3, size=6)]
    outputs = network.forward(layers, inputs)
    found = network.backward(layers, outputs, loss(outputs[-1], targets)[1])
    for layer, gradients in zip(layers, found, strict=True):
        for array, gradient in zip((layer.weights, layer.bias), gradients, strict=True):
            for index, value in np.ndenumerate(array.copy()):
                losses = []
                for nudged in (value + 1e-6, value - 1e-6, value):
                    array[index] = nudged
                    losses.append(loss(network.forward(layers, inputs)[-1], targets)[0])
                slope = (losses[0] - losses[1]) / 2e-6
                assert gradient[index] == pytest.approx(slope, abs=1e-6, rel=1e-5)


def test_adam_takes_scikit_learns_steps():
    rng = np.random.default_rng(0)
    ours, theirs = [np.ones(5)], [np.ones(5)]
    adam, oracle = Adam(ours), AdamOptimizer(theirs, 0.01)
    for _ in range(120):
        gradient = rng.normal(size=5)
        oracle.update_params(theirs, [gradient])
        adam.step([gradient.copy()], 0.01)
    assert_allclose(ours[0], theirs[0], atol=1e-6)


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_logistic_regression_is_scikit_learns(optimiser):
    ours = train_classifier(
        X, Y, [], weight_decay=0.01, updates=6000, optimiser=optimiser
    )
    theirs = LogisticRegression(C=1 / (0.01 * len(X)), tol=1e-8, max_iter=2000).fit(
        X, Y
    )
    assert_allclose(ours.probabilities(X_NEW), theirs.predict_proba(X_NEW), atol=0.02)


def test_with_two_classes_scikit_learns_c_is_twice_as_large():
    """It then has one weight for each input, where we have one for each class."""
    labels = Y % 2
    ours = train_classifier(X, labels, [], weight_decay=0.1, updates=6000)
    theirs = LogisticRegression(C=2 / (0.1 * len(X)), tol=1e-8).fit(X, labels)
    assert_allclose(ours.probabilities(X_NEW), theirs.predict_proba(X_NEW), atol=0.02)


@pytest.mark.parametrize("white", [1, 16, 255])
def test_the_defaults_learn_small_digits_on_any_scale(white):
    for sizes, most in (([], 0.06), ([100], 0.04), ([100, 50], 0.04)):
        assert train_classifier(white * X, Y, sizes).error(white * X_NEW, Y_NEW) < most


@pytest.mark.slow
def test_the_defaults_learn_the_shipped_digits():
    digits = rbmlib.datasets.load_mnist()
    model = train_classifier(digits.train_images, digits.train_labels, [300, 200])
    assert model.error(digits.test_images, digits.test_labels) < 0.05


def test_labels_may_be_words_and_columns_are_matched_by_name():
    frame = pd.DataFrame(X).add_prefix("p")
    words = np.where(Y % 2, "odd", "even")
    model = train_classifier(frame, words, [20], updates=400)
    assert np.mean(model.predict(frame[frame.columns[::-1]]) == words) > 0.9


def test_early_stopping_gives_the_best_weights_that_it_saw():
    noisy = np.where(np.arange(300) % 3 == 0, (Y[:300] + np.arange(300)) % 10, Y[:300])
    seen = []
    options = {"updates": 2000, "learning_rate": 0.01}
    stopped = train_classifier(
        X[:300],
        noisy,
        [100],
        validation=(X_NEW, Y_NEW),
        **options,
        monitor=lambda model: seen.append(model.error(X_NEW, Y_NEW)),
    )
    assert len(seen) < 2000 and stopped.error(X_NEW, Y_NEW) == min(seen[49::50])
    to_the_end = train_classifier(X[:300], noisy, [100], **options)
    assert stopped.error(X_NEW, Y_NEW) < to_the_end.error(X_NEW, Y_NEW) - 0.05


def test_an_unrolled_stack_is_that_stack_and_tuning_leaves_the_stack_alone():
    stack = rbmlib.train_stack(X, [40, 10], method="cd", epochs=20)
    before = rbmlib.reconstruction_error(stack, X_NEW)
    unrolled = train_autoencoder(X, [40, 10], start=stack, updates=0)
    assert_allclose(unrolled.up(X_NEW), stack.up(X_NEW), atol=1e-5)
    assert rbmlib.reconstruction_error(unrolled, X_NEW) == pytest.approx(before, 1e-4)
    tuned = train_autoencoder(X, [40, 10], start=stack)
    assert rbmlib.reconstruction_error(tuned, X_NEW) < 0.85 * before
    assert train_classifier(X, Y, [40, 10], start=stack).error(X_NEW, Y_NEW) < 0.08
    assert rbmlib.reconstruction_error(stack, X_NEW) == before


def test_an_autoencoder_beats_pca_and_a_seed_decides_it():
    first, again, other = (
        train_autoencoder(X, [64, 8], seed=seed) for seed in (0, 0, 1)
    )
    assert (
        rbmlib.reconstruction_error(first, X_NEW)
        < rbmlib.baselines.pca_errors(X, X_NEW, [8])[0]
    )
    assert_array_equal(first.up(X_NEW), again.up(X_NEW))
    assert not np.allclose(first.up(X_NEW), other.up(X_NEW))


def test_a_run_that_diverges_or_learns_nothing_says_so():
    with pytest.raises(rbmlib.DivergenceError):
        train_classifier(X, Y, [30, 30], optimiser="sgd", learning_rate=1e6)
    for options in (
        {"learning_rate": 1e-7},
        {"learning_rate": 30},
        {"weight_decay": 100},
    ):
        with pytest.warns(rbmlib.NothingLearntWarning):
            train_classifier(X, Y, [30, 30], updates=200, **options)
    with pytest.warns(rbmlib.NothingLearntWarning):
        train_autoencoder(X, [8], updates=5, learning_rate=1e-7)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X, Y, 30), {}, "must be a list"),
        ((X, np.eye(10)[Y], []), {}, "argmax"),
        ((X, X[:, 20] + np.arange(1300) / 7, []), {}, "measurements"),
        ((X, Y * 0, []), {}, "two classes"),
        ((X, Y, []), {"epochs": 3}, "no option epochs"),
        ((X, Y, []), {"validation": X_NEW}, "a pair"),
        ((X, Y, [5]), {"start": "stack.npz"}, "must be a Stack"),
        ((X, Y, [5]), {"start": rbmlib.train_stack(X, [4], epochs=1)}, r"\[64, 4\]"),
    ],
)
def test_bad_arguments_get_a_sentence(arguments, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        train_classifier(*arguments, **options)


def test_labels_and_inputs_of_the_wrong_kind_get_a_sentence():
    X = np.random.default_rng(0).normal(size=(90, 2))
    labels = (X[:, 0] > 0) * 1
    with pytest.raises(ValueError, match="of the kind that it was trained on"):
        train_classifier(X, labels, [], updates=100).error(X, labels.astype(str))
    with pytest.raises(ValueError, match="measurements"):
        train_classifier(X, 25 * (20 * X[:, 0]).round().astype(int), [])
    with pytest.warns(UserWarning, match="Standardise"):
        train_classifier(1000 * X, labels, [], updates=0)
