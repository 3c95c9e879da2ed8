import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rbmlib
from rbmlib import candidates, find_plateau, grid_search, select_topology
from rbmlib.plateau import has_flattened

pytestmark = pytest.mark.filterwarnings("ignore::rbmlib.NoPlateauWarning")
X = rbmlib.datasets.make_polygons(700)[0]
TRAIN, VALIDATION, SIZES = X[:600], X[600:], [3, 8, 20, 50]


def all_scores(selection):
    return [layer.scores for layer in selection.layers]


@pytest.mark.parametrize(
    ("scores", "tolerance", "size", "flat"),
    [
        ([6, 3, 2.1, 2], 0.05, 40, True),
        ([6, 3, 2.1, 2], 0.25, 20, True),
        ([6, 3, 2.1, 2], 0, 80, False),
        ([6, 5, 4, 3], 0.05, 80, False),
        ([-10, -50, -40, -20], 0.05, 20, True),
        ([1, 1, 1, 1], 0.05, 10, True),
    ],
)
def test_plateau_rule(scores, tolerance, size, flat):
    assert find_plateau([10, 20, 40, 80], scores, tolerance) == size
    assert find_plateau([80, 40, 20, 10], scores[::-1], tolerance) == size
    assert has_flattened([10, 20, 40, 80], scores, tolerance) == flat


def test_closely_spaced_sizes_do_not_pass_for_a_plateau():
    sizes = np.arange(10, 101)
    assert find_plateau(sizes, -sizes) < 100 and not has_flattened(sizes, -sizes)


def test_trains_k_n_candidates_on_the_chosen_lower_layers(monkeypatch):
    inputs = []

    def counted(data, size, **options):
        inputs.append(data)
        return rbmlib.train_rbm(data, size, **options)

    monkeypatch.setattr(candidates, "train_rbm", counted)
    found = select_topology(
        TRAIN, VALIDATION, SIZES[::-1], n_layers=3, epochs=15, n_jobs=1
    )
    assert len(inputs) == found.models_trained == 12
    assert inputs[4] == pytest.approx(
        found.stack.layers[0].hidden_probabilities(TRAIN), abs=1e-5
    )
    for depth, layer in enumerate(found.layers):
        assert layer.scores == pytest.approx(
            [rbmlib.reconstruction_error(c.stack, VALIDATION) for c in layer.candidates]
        )
        assert found.sizes[depth] == find_plateau(SIZES, layer.scores)
        assert all(
            c.stack.layers[:-1] == found.stack.layers[:depth] for c in layer.candidates
        )


def test_any_n_jobs_and_the_grid_give_the_same_models():
    serial, parallel = (
        select_topology(TRAIN, VALIDATION, SIZES, epochs=10, seed=4, n_jobs=n)
        for n in (1, 3)
    )
    assert (
        all_scores(serial)
        == all_scores(parallel)
        != all_scores(select_topology(TRAIN, VALIDATION, SIZES, epochs=10))
    )
    grid = grid_search(TRAIN, VALIDATION, SIZES, epochs=10, seed=4)
    assert grid.models_trained == 4 + 16
    assert grid.scores[SIZES.index(serial.sizes[0])].tolist() == serial.layers[1].scores
    limit = grid.scores.min() + 0.05 * (grid.scores[0, 0] - grid.scores.min())
    assert sum(grid.sizes) == min(
        SIZES[i] + SIZES[j] for i, j in np.argwhere(grid.scores <= limit)
    )
    again = rbmlib.train_stack(TRAIN, serial.sizes, seed=4, epochs=10)
    assert again.layers[1].weights == pytest.approx(
        serial.stack.layers[1].weights, abs=1e-4
    )


@pytest.mark.slow
def test_a_dask_cluster_chooses_the_same(require):
    try:
        from distributed import Client
    except ImportError:
        require(False, "the dask extra is not installed")
    local = select_topology(TRAIN, VALIDATION, SIZES, epochs=10)
    cluster = Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, joblib.parallel_config(backend="dask"):
        remote = select_topology(TRAIN, VALIDATION, SIZES, epochs=10)
        assert (
            cluster.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[
                1
            ]
            > 0
        )
    assert remote.sizes == local.sizes and np.allclose(
        all_scores(remote), all_scores(local)
    )


def test_any_criterion_and_the_warning():
    by_energy = select_topology(
        TRAIN, VALIDATION, SIZES, epochs=10, n_layers=1, criterion="energy"
    )
    assert by_energy.layers[0].scores == pytest.approx(
        [
            rbmlib.induced_energy(c.stack.layers[0], VALIDATION)
            for c in by_energy.layers[0].candidates
        ]
    )
    assert select_topology(
        TRAIN, VALIDATION, SIZES, epochs=10, criterion=lambda s, _: abs(s.sizes[-1] - 8)
    ).sizes == (
        8,
        8,
    )
    with pytest.warns(rbmlib.NoPlateauWarning, match="not flattened by 50"):
        select_topology(
            TRAIN,
            VALIDATION,
            SIZES,
            epochs=10,
            n_layers=1,
            criterion=lambda s, _: -s.sizes[-1],
        )


def test_each_layer_chooses_its_learning_rate():
    found = select_topology(
        TRAIN, VALIDATION, SIZES, learning_rate=[1e-6, 0.3], epochs=15
    )
    assert [layer.chosen.learning_rate for layer in found.layers] == [
        0.3,
        0.3,
    ] and found.models_trained == 16


@pytest.mark.parametrize(
    ("wanted", "budget", "kept", "reason"),
    [
        ((50, 3, 3), 9, (50, 3), "narrower"),
        ((50, 3, 3), 0.01, (50,), "past"),
        ((50, 50, 50), 9, (50, 20, 8), ""),
    ],
)
def test_depth_rule(wanted, budget, kept, reason):
    def criterion(stack, _):
        return abs(stack.sizes[-1] - wanted[len(stack.sizes) - 1])

    found = select_topology(
        TRAIN,
        VALIDATION,
        SIZES,
        n_layers=3,
        criterion=criterion,
        depth_budget=budget,
        epochs=5,
    )
    assert (
        found.sizes == kept
        and reason in found.stopped
        and bool(reason) == bool(found.stopped)
    )


@pytest.mark.parametrize(
    ("search", "options", "cause"),
    [
        (select_topology, {"sizes": []}, "empty"),
        (select_topology, {"sizes": [2.5]}, "whole number"),
        (select_topology, {"tolerance": 5}, "share"),
        (select_topology, {"criterion": "best"}, "'energy'"),
        (select_topology, {"criterion": lambda *_: np.nan}, "gave nan"),
        (select_topology, {"validation": VALIDATION[:, :9]}, "columns"),
        (grid_search, {"n_layers": 9}, "limit"),
    ],
)
def test_bad_searches_name_the_cause(search, options, cause):
    with pytest.raises(ValueError, match=cause):
        search(**{"train": TRAIN, "validation": VALIDATION, "sizes": SIZES} | options)


def test_save_and_load(tmp_path):
    stack = rbmlib.train_stack(TRAIN, [5, 3])
    for model in (stack, rbmlib.Stack(stack.layers[:1]), stack.layers[0]):
        rbmlib.save(model, tmp_path / "model")
        loaded = rbmlib.load(tmp_path / "model")
        assert type(loaded) is type(model)
        assert rbmlib.reconstruction_error(loaded, X) == rbmlib.reconstruction_error(
            model, X
        )


def test_format_one_keeps_opening_and_other_files_are_refused(tmp_path):
    path = tmp_path / "model.npz"
    arrays = {
        "kind": "rbm",
        "n_layers": 1,
        "weights_0": [[1.0, 2.0]],
        "visible_bias_0": [3, 4],
        "hidden_bias_0": [5],
    }
    np.savez(path, format_version=1, **arrays)
    assert rbmlib.load(path).energy([1, 1], [1]) == -15
    whole = path.read_bytes()
    np.savez(path, format_version=3, **arrays)
    with pytest.raises(ValueError, match="version 3"):
        rbmlib.load(path)
    np.savez(
        path,
        format_version=1,
        **arrays | {"weights_0": np.array([[1.0, 2.0]], dtype=object)},
    )
    for data in (path.read_bytes(), whole[:300], b"", b"text"):
        path.write_bytes(data)
        with pytest.raises(ValueError, match="damaged"):
            rbmlib.load(path)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    rbm = rbmlib.train_rbm(TRAIN, 2)
    rbmlib.save(rbm, tmp_path / "model.npz")

    def disk_full(file, **_):
        file.write(b"half")
        raise OSError("disk full")

    monkeypatch.setattr(np, "savez", disk_full)
    with pytest.raises(OSError, match="disk full"):
        rbmlib.save(rbmlib.train_rbm(TRAIN, 3), tmp_path / "model.npz")
    assert_array_equal(rbmlib.load(tmp_path / "model.npz").weights, rbm.weights)
    assert len(list(tmp_path.iterdir())) == 1
