import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from sklearn.tree import DecisionTreeClassifier

from rbmlib import ridge
from rbmlib.datasets import load_polygons, make_polygons, polygon_files, split_halves
from rbmlib.metrics import classification_error, squared_error

LAMS = [0.001, 0.01, 0.1, 1, 3, 10, 30, 100, 300, 1000, 10000]
X, Y = make_polygons(4)


def curves(seed, **options):
    X_train, y_train, X_test, y_test = split_halves(
        *make_polygons(seed=seed, **options), seed
    )
    predictions = [
        model.predict(X_test) for model in ridge.path(X_train, y_train, LAMS)
    ]
    return [
        [measure(p, y_test) for p in predictions]
        for measure in (squared_error, classification_error)
    ]


def test_default_shapes_give_a_u_for_every_seed():
    squared, rates = np.transpose([curves(seed) for seed in range(40)], (1, 0, 2))
    assert (np.minimum(squared[:, 0], squared[:, -1]) > 1.2 * squared.min(axis=1)).all()
    assert 0.07 < rates.min(axis=1).mean() < 0.13


def test_free_placement_defeats_a_linear_model():
    assert (
        np.mean([min(curves(seed, shift=2, rotation=np.pi)[1]) for seed in range(5)])
        > 0.35
    )


def test_area_does_not_give_the_class_away():
    X_train, y_train, X_test, y_test = split_halves(*make_polygons(4000))
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(
        X_train.sum(1, keepdims=True), y_train
    )
    assert tree.score(X_test.sum(1, keepdims=True), y_test) < 0.6


def test_shapes_are_binary_balanced_and_seeded():
    images, labels = make_polygons(10, seed=1)
    assert (
        images.shape == (10, 100)
        and set(images.ravel()) == {0, 1}
        and labels.sum() == 5
    )
    assert_array_equal(images, make_polygons(10, np.random.default_rng(1))[0])
    assert (images != make_polygons(10, seed=2)[0]).any()


def test_halves_are_equal_disjoint_and_keep_their_labels():
    a, ya, b, yb = split_halves(np.arange(7)[:, None], 10 * np.arange(7))
    assert len(a) == len(b) == 3 and len({*ya, *yb}) == 6
    assert_array_equal(10 * np.r_[a, b].ravel(), np.r_[ya, yb])


def lines(rows, separator=" ", form="{:.0f}"):
    return "".join(separator.join(map(form.format, row)) + "\n" for row in rows)


def blocks(separator):
    return "\n".join(
        f"{y}\n{lines(x.reshape(10, 10), separator)}" for x, y in zip(X, Y, strict=True)
    )


FLAT = np.c_[Y, X]
NAMES = [f"p{i}" for i in range(100)]
FORMS = {
    "flat": lines(FLAT),
    "label on its own line": "".join(
        f"{y}\n{lines([x])}" for x, y in zip(X, Y, strict=True)
    ),
    "ten rows": blocks(" "),
    "ten rows, no spaces": blocks(""),
    "named classes": blocks(" ")
    .replace("\n\n1\n", "\n\nRectangle\n")
    .replace("\n\n0\n", "\n\nTRIANGLE\n"),
    "old PLearn": "4 101\n" + lines(FLAT),
    "new PLearn": "#size: 4 101\n#: label pixels\n#sizes: 100 1 0\n" + lines(FLAT),
    "savetxt": lines(FLAT, form="{:.18e}"),
    "spreadsheet": "\ufeffFormes générées 2008,,\n,,\n"
    + lines([["Label", *NAMES]], ",", "{}")
    + lines(FLAT, ","),
    "label last": lines([[*NAMES, "label"]], ",", "{}") + lines(np.c_[X, Y], ","),
    "columns reversed": lines([["label", *NAMES][::-1]], ",", "{}")
    + lines(FLAT[:, ::-1], ","),
    "numbered columns": lines([range(101), *FLAT], ","),
    "decimal commas": lines(FLAT, ";", "{:.1f}").replace(".", ",") + ";;;\n",
    "quoted, CRLF": lines(FLAT, "\t", '"{:.0f}"').replace("\n", "\r\n"),
    "CR": lines(FLAT).replace("\n", "\r"),
}


def save(folder, text, name="shapes.txt"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


@pytest.mark.parametrize("form", FORMS)
def test_one_file(tmp_path, form):
    images, labels = load_polygons(save(tmp_path, FORMS[form]))
    assert_array_equal(np.c_[labels, images], FLAT)


@pytest.mark.parametrize("header", ["", "4 {}\n", "#size: 4 {}\n", "Shapes\n"])
@pytest.mark.parametrize("labels", [lines(Y[:, None]), lines([Y])])
def test_two_files(tmp_path, header, labels):
    matrix = save(tmp_path, header.format(100) + lines(X), "shapesX.mat")
    images, found = load_polygons(
        str(matrix), save(tmp_path, header.format(1) + labels, "shapesY.mat")
    )
    assert_array_equal(np.c_[found, images], FLAT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (lines(X), "pass it as labels"),
        (lines(FLAT)[:-9], "line 4: 97 values"),
        (blocks(" ")[:-20], "cut short"),
        ("5 101\n" + lines(FLAT), "promises 505"),
        (lines(255 * FLAT), "line 1: found '255'"),
        ("x" + lines(FLAT)[1:], "line 1: found 'x'"),
        (lines(FLAT) + "#N/A" + lines(FLAT)[1:], "line 5: found '#n/a'"),
        (lines(FLAT).encode("utf-16"), "UTF-16"),
    ],
    ids=range(9),
)
def test_unreadable_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        load_polygons(save(tmp_path, text))


def test_binary_matlab_mismatched_and_oversized_files(tmp_path, monkeypatch):
    savemat(tmp_path / "shapesX.mat", {"X": X})
    with pytest.raises(ValueError, match=r"binary MATLAB file.*-ascii"):
        load_polygons(tmp_path / "shapesX.mat")
    with pytest.raises(ValueError, match=r"4 images but .* 3 labels"):
        load_polygons(save(tmp_path, lines(X)), save(tmp_path, "0\n1\n1\n", "y.txt"))
    monkeypatch.setattr(polygon_files, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="limit"):
        load_polygons(save(tmp_path, lines(FLAT)))
