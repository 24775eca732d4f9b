import io
import tracemalloc
import zipfile

import numpy as np
import pytest

from peerage.shared.storage import array_files
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.score_matrix import DenseMatrix, PatchedMatrix, ScoreMatrix, from_cells


@pytest.fixture
def blobs(tmp_path):
    return open_blobs(str(tmp_path), "test")


def names(count):
    return [str(number) for number in range(count)]


def assert_reads_as(matrix, expected, rng):
    """Reads the matrix by ids in any order, with unknown and repeated ones, whole and in blocks."""
    papers, reviewers = (
        rng.choice([*own[:9], "?"], 15).tolist() for own in (matrix.papers, matrix.reviewers)
    )
    read, wanted = matrix.aligned(papers, reviewers), expected.pick(papers, reviewers)
    np.testing.assert_array_equal(np.vstack([read(slice(0, 4)), read(slice(4, 99))]), wanted)
    np.testing.assert_array_equal(np.vstack(list(matrix.blocks())), expected.scores)
    assert matrix.bounds() == expected.bounds()


@pytest.mark.parametrize(("lowest", "unlisted"), [(1, 0), (-1, -1.04)])
def test_a_sparse_matrix_reads_as_the_dense_one(blobs, lowest, unlisted):
    rng, ids = np.random.default_rng(0), names(400)
    at = np.unique(rng.integers(12, size=60) * 400 + rng.integers(12, size=60))
    values = rng.permutation(np.linspace(lowest, 3, len(at)))
    scores = np.full((400, 400), float(unlisted))
    scores.flat[at] = values
    digest = from_cells(at, values, ids, ids).save(blobs)
    assert len(blobs.get(digest)) < 10_000
    with ScoreMatrix.open(blobs, digest) as matrix:
        assert_reads_as(matrix, DenseMatrix(ids, ids, scores), rng)


def test_a_sparse_table_with_distinct_ids_is_never_made_dense(blobs):
    ids, diagonal = names(20_000), np.arange(20_000) * 20_001
    tracemalloc.start()
    digest = from_cells(diagonal, np.linspace(-1, 1, 20_000), ids, ids).save(blobs)
    with ScoreMatrix.open(blobs, digest) as matrix:
        assert matrix.pick(["0", "19999"], ["19999"]).tolist() == [[-1.02], [1]]
        assert matrix.bounds() == (-1.02, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6  # All its cells would take 3.2e9 bytes.


def test_patches_on_patches_read_as_the_whole_matrix(blobs):
    rng = np.random.default_rng(0)
    whole = DenseMatrix(names(6), names(5), rng.random((6, 5), np.float32))
    digest = whole.save(blobs)
    for papers, reviewers, new_papers, new_reviewers in [
        ("0124567", "01234", "167", ""),
        ("012467", "01345", "", "35"),
        ("01246", "0135", "", ""),
        ("301246", "20135", "3", "2"),
    ]:
        papers, reviewers, new_papers, new_reviewers = map(
            list, (papers, reviewers, new_papers, new_reviewers)
        )
        scores = whole.pick(papers, reviewers)
        is_new = np.isin(papers, new_papers)[:, None] | np.isin(reviewers, new_reviewers)
        scores[is_new] = rng.random(is_new.sum())
        whole = DenseMatrix(papers, reviewers, scores)
        rows = DenseMatrix(new_papers, reviewers, whole.pick(new_papers, reviewers))
        columns = DenseMatrix(papers, new_reviewers, whole.pick(papers, new_reviewers))
        with ScoreMatrix.open(blobs, digest) as base:
            digest = PatchedMatrix(papers, reviewers, base, digest, rows, columns).save(blobs)
        with ScoreMatrix.open(blobs, digest) as matrix:
            assert_reads_as(matrix, whole, rng)
            assert np.isnan(matrix.pick(["5", "3"], ["9"])).all()
    with ScoreMatrix.open(blobs, digest) as matrix:
        assert np.isnan(matrix.pick(["5", "7"], ["0"])).all()
        assert np.isnan(matrix.pick(["0"], ["4"])).all()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_of_an_npz_file_is_mapped(tmp_path, save, order):
    scores = np.arange(12, dtype=np.float32).reshape(3, 4).copy(order)
    save(tmp_path / "scores.npz", papers=names(3), scores=scores)
    with (tmp_path / "scores.npz").open("rb") as file, zipfile.ZipFile(file) as archive:
        mapped = array_files.map_member(file, archive, archive.getinfo("scores.npy"))
    assert mapped.tolist() == scores.tolist()
    assert not mapped.flags.writeable


def test_a_damaged_or_short_array_is_refused(tmp_path):
    whole = io.BytesIO()
    np.save(whole, np.full(5000, 7, np.uint8))
    with zipfile.ZipFile(path := tmp_path / "arrays.npz", "w") as archive:
        archive.writestr("short", whole.getvalue()[:-10])
        archive.writestr("damaged", whole.getvalue() + b"end")
    path.write_bytes(path.read_bytes().replace(b"\x07end", b"\x08end"))
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        with pytest.raises(ValueError, match="shorter"):
            array_files.map_member(file, archive, archive.getinfo("short"))
        with pytest.raises(zipfile.BadZipFile, match="CRC"):
            array_files.map_member(file, archive, archive.getinfo("damaged"))
