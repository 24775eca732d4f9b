import stat

import numpy as np

from peerage.services.scoring.features import cache
from peerage.services.scoring.features.cache import VectorCache


def computed_for(vectors, keys):
    """Asks for the keys' vectors, and returns the keys that had to be computed."""
    computed = []

    def compute(missing):
        computed.extend(missing)
        return np.array([[len(key), 1] for key in missing], np.float32)

    assert vectors.complete(keys, compute).tolist() == [[len(key), 1] for key in keys]
    return computed


def test_a_vector_is_computed_once_for_each_encoder(tmp_path):
    assert computed_for(VectorCache(tmp_path, "one"), ["a", "bb"]) == ["a", "bb"]
    assert computed_for(VectorCache(tmp_path, "one"), ["ccc", "bb"]) == ["ccc"]
    assert computed_for(VectorCache(tmp_path, "other"), ["bb"]) == ["bb"]


def test_only_its_owner_can_read_it(tmp_path):
    (folder := tmp_path / "features").mkdir(0o755)
    computed_for(VectorCache(folder, "one"), ["a secret key"])
    [file] = folder.iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, file)] == [0o700, 0o600]
    assert b"secret" not in file.read_bytes()


def test_unused_vectors_expire_and_the_oldest_make_room(tmp_path, monkeypatch):
    vectors = VectorCache(tmp_path, "one")
    monkeypatch.setattr(cache, "MOST_VECTORS", 3)
    for day, keys, computed in [(0, "ab", "ab"), (30, "a", ""), (31, "ab", "b"), (32, "bcd", "cd")]:
        monkeypatch.setattr(cache, "_today", lambda day=day: day)
        assert computed_for(vectors, list(keys)) == list(computed)
    assert sorted(vectors.find(list("abcd"))) == list("bcd")


def test_a_cache_that_cannot_be_used_only_costs_time(tmp_path, caplog):
    (tmp_path / "embeddings.db").write_text("This is no database. " * 20)
    for folder in (tmp_path, tmp_path / "embeddings.db" / "below", None):
        assert computed_for(VectorCache(folder, "one"), ["a"]) == ["a"]
    assert "cannot be used" in caplog.text
