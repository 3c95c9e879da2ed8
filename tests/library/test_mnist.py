import functools
import gzip
import http.server
import shutil
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbmlib.datasets import load_mnist, mnist
from rbmlib.datasets.make_mnist_sample import write_sample

IMAGES, LABELS = (
    np.arange(3 * 784).reshape(3, 28, 28).astype(np.uint8),
    np.array([7, 0, 9], np.uint8),
)


def write_idx(folder, rename=str, pack=gzip.compress):
    for name in mnist.ARCHIVES:
        array = IMAGES if "images" in name else LABELS
        path = folder / rename(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(
            pack(
                bytes([0, 0, 8, array.ndim])
                + np.array(array.shape, ">u4").tobytes()
                + array.tobytes()
            )
        )


def test_the_shipped_sample():
    digits = load_mnist()
    assert (digits.train_images.shape, digits.test_images.shape) == (
        (10_000, 784),
        (1000, 784),
    )
    assert digits.train_images.dtype == np.float32 and np.ptp(digits.train_images) == 1
    assert digits.train_labels[:5].tolist() == [5, 0, 4, 1, 9] and digits.test_labels[
        :3
    ].tolist() == [
        7,
        2,
        1,
    ]
    assert mnist.SAMPLE.stat().st_size < 2_500_000


def test_the_script_rebuilds_the_sample(reference_data, tmp_path):
    write_sample(reference_data / "mnist", tmp_path / "sample.npz")
    with np.load(tmp_path / "sample.npz") as made, np.load(mnist.SAMPLE) as shipped:
        assert made.files == shipped.files
        for name in made:
            assert_array_equal(made[name], shipped[name])


@pytest.mark.parametrize(
    ("rename", "pack"),
    [
        (str, gzip.compress),
        (str, bytes),
        (lambda name: name[:-3], bytes),
        (lambda name: name[:-3].replace("-idx", ".idx").upper(), bytes),
        (lambda name: f"{name[:-3]}/{name[:-3]}", bytes),
    ],
)
def test_a_folder_as_people_unpack_it(tmp_path, rename, pack):
    write_idx(tmp_path, rename, pack)
    digits = load_mnist(full=True, folder=str(tmp_path))
    assert digits.test_images * 255 == pytest.approx(IMAGES.reshape(3, 784))
    assert_array_equal(digits.train_labels, LABELS)


@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        (lambda data: gzip.compress(data)[:-20], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"<html>403</html>", "does not start"),
        (lambda data: data[:4] + b"\xff" * 12, "limit"),
    ],
)
def test_damaged_files_say_what_to_do(tmp_path, pack, cause):
    with pytest.raises(FileNotFoundError, match="train-images"):
        load_mnist(True, tmp_path)
    write_idx(tmp_path, pack=pack)
    with pytest.raises(ValueError, match=f"{cause}.*download it again"):
        load_mnist(True, tmp_path)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server, whose /bad/ has the wrong contents and whose /good/ starts out
    empty.
    """
    write_idx(tmp_path, lambda name: f"bad/{name}")
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=tmp_path
    )
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(
            mnist,
            "MIRRORS",
            [f"http://127.0.0.1:{server.server_port}/{d}/" for d in ("bad", "good")],
        )
        monkeypatch.setenv("RBMLIB_DATA_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "good"
        server.shutdown()


def test_no_working_mirror_says_what_to_do(mirror):
    with pytest.raises(
        ConnectionError, match=r"put them in .*cache.*full=False"
    ) as failure:
        load_mnist(full=True)
    assert "put them in" in "".join(failure.value._render_traceback_()), (
        "what IPython shows"
    )


def test_download_falls_back_to_the_second_mirror_and_is_cached(mirror, reference_data):
    shutil.copytree(reference_data / "mnist", mirror, copy_function=shutil.copyfile)
    assert load_mnist(full=True).train_images.shape == (60_000, 784)
    mirror.rename(mirror.with_name("gone"))
    assert_array_equal(
        load_mnist(full=True).test_images[:1000], load_mnist().test_images
    )
