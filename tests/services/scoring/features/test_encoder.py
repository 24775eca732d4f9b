"""Finding an encoder's files, in a folder and on a stand-in for the hub on loopback."""

import hashlib
import json
import os
import threading
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import onnxruntime
import pytest

from peerage.services.scoring.features import encoder
from peerage.services.scoring.features.encoder import Encoder, NoEncoderError
from peerage.shared.api.settings.scoring import DEFAULT_ENCODER, ScoringSettings
from peerage.shared.runtime.config import Config
from tests.support.processes import LOOPBACK

WEIGHTS = np.array([[3, 4], [0, 2]], "<f4").tobytes()
OTHER_WEIGHTS = np.array([[4, 3], [0, 2]], "<f4").tobytes()
TOKENIZER = json.dumps(
    {
        "version": "1.0",
        "added_tokens": [],
        "model": {"type": "WordLevel", "vocab": {"moss": 0, "?": 1}, "unk_token": "?"},
    }
).encode()
NEWEST = "a" * 40


def message(*fields):
    """Encodes a protobuf message from its numbered fields: small integers, texts and bytes."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128, number // 128])

    def encoded(number, value):
        if isinstance(value, int):
            return varint(number * 8) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number * 8 + 2) + varint(len(data)) + data

    return b"".join(encoded(*field) for field in fields)


def model(location=None):
    """Returns an ONNX model that looks each token up in a table, which may be in another file."""

    def tensor_named(name, element_type):
        return message((1, name), (2, message((1, message((1, element_type))))))

    data = [(13, message((1, "location"), (2, location))), (14, 1)] if location else [(9, WEIGHTS)]
    graph = message(
        (1, message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))),
        (2, "lookup"),
        (5, message((1, 2), (1, 2), (2, 1), (8, "table"), *data)),
        (11, tensor_named("input_ids", 7)),
        (12, tensor_named("states", 1)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


def files(location="model.onnx_data", folder="onnx/", weights=WEIGHTS):
    return {
        "tokenizer.json": TOKENIZER,
        f"{folder}model.onnx": model(location),
        f"{folder}{location}": weights,
    }


def find(name, **settings):
    config = Config(database_url="", blob_url="", encoders="*")
    return Encoder.find(ScoringSettings(encoder=str(name), **settings), config)


def written(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub that has `revisions`, each with its files, for a model of any name."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            revision, file = self.path.partition("/resolve/")[2].split("/", 1)
            revision = NEWEST if revision == "main" else revision
            data = server.revisions[revision].get(file, b"")
            self.send_response(200 if data else 404)
            if not data:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", revision)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data)

        def do_GET(self):
            self.do_HEAD()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.requests, server.revisions = [], {}
        url = f"http://{LOOPBACK}:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=url, token=False)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(encoder, "_hub_failures", {})
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("location", "folder"), [("model.onnx_data", "onnx/"), ("model.onnx.data", "")]
)
def test_weights_in_a_file_of_their_own_are_fetched_once(hub, location, folder):
    hub.revisions[NEWEST] = files(location, folder)
    assert find("synthetic/large").embed(["moss"])[0] == pytest.approx([0.6, 0.8])
    hub.requests.clear()
    find("synthetic/large")
    assert hub.requests == []


def test_weights_that_the_hub_lacks_are_named_as_the_cause(hub):
    hub.revisions[NEWEST] = files(weights=b"")
    with pytest.raises(NoEncoderError, match="that model's weights"):
        find("synthetic/large")


def test_the_default_encoder_does_not_follow_the_hubs_newest_revision(hub):
    hub.revisions[NEWEST] = files(weights=OTHER_WEIGHTS)
    hub.revisions["751bff37182d3f1213fa05d7196b954e230abad9"] = files()
    assert find(DEFAULT_ENCODER).embed(["moss"])[0] == pytest.approx([0.6, 0.8])


@pytest.mark.parametrize("hub_has_them", [True, False])
def test_8_bit_weights_are_another_encoder_and_are_used_if_the_hub_has_them(hub, hub_has_them):
    quantised = {"onnx/model_quantized.onnx": model("other"), "onnx/other": OTHER_WEIGHTS}
    revision = "751bff37182d3f1213fa05d7196b954e230abad9"
    hub.revisions[revision] = files() | (quantised if hub_has_them else {})
    settings, config = ScoringSettings(), Config(database_url="", blob_url="")
    found = Encoder.find(settings, config, prefer_8_bits=True)
    assert found.embed(["moss"])[0] == pytest.approx([0.8, 0.6] if hub_has_them else [0.6, 0.8])
    assert (found.identity != find(DEFAULT_ENCODER).identity) == hub_has_them
    assert Encoder.with_identity(found.identity, settings, config) == found
    with pytest.raises(NoEncoderError, match="different versions"):
        Encoder.with_identity("embedding-of-another-worker", settings, config)


def test_other_weights_make_another_encoder(tmp_path):
    first = find(written(tmp_path / "first", files())).identity
    folder = written(tmp_path / "second", files())
    assert find(folder).identity == first
    (folder / "onnx/model.onnx_data").write_bytes(OTHER_WEIGHTS)
    os.utime(folder / "onnx/model.onnx_data", (1, 1))
    assert find(folder).identity != first
    assert find(folder).embed(["moss"])[0] == pytest.approx([0.8, 0.6])


def test_a_model_in_one_file_keeps_the_identity_that_its_embeddings_are_stored_under(tmp_path):
    contents = {"model.onnx": model(), "tokenizer.json": TOKENIZER}
    digests = "-".join(hashlib.sha256(data).hexdigest()[:16] for data in contents.values())
    assert find(written(tmp_path, contents)).identity == f"embedding-{digests}-mean-256"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (model("model.onnx_data"), "needs the weights, model.onnx_data"),
        (model("../weights"), "outside its own folder"),
        (b"", "not those of a text encoder"),
    ],
    ids=["missing", "outside", "empty"],
)
def test_a_folder_without_its_weights_is_refused(tmp_path, data, cause):
    with pytest.raises(NoEncoderError, match=cause):
        find(written(tmp_path, {"model.onnx": data, "tokenizer.json": TOKENIZER}))


def test_a_vector_depends_neither_on_its_batch_nor_on_the_threads():
    texts = ["Moss", "Parsing sentences with grammars " * 9, "Image depth"]
    found = find(DEFAULT_ENCODER)
    alone = [found.embed([text])[0] for text in texts]
    assert np.array_equal(replace(found, threads=3).embed(texts), alone)


def test_8_bit_vectors_are_close_to_the_others_and_do_not_depend_on_their_batch():
    texts, wordpieces = ["Moss", "Parsing sentences with grammars " * 9], np.arange(5000, 5004)
    found = Encoder.find(
        ScoringSettings(), Config(database_url="", blob_url=""), prefer_8_bits=True
    )
    assert found.has_8_bits
    vectors = found.embed(texts)
    assert (vectors * find(DEFAULT_ENCODER).embed(texts)).sum(axis=1).min() > 0.98
    assert np.array_equal(vectors[:1], found.embed(texts[:1]))
    table = found.embed_wordpieces(wordpieces)
    assert np.array_equal(table[:1], found.embed_wordpieces(wordpieces[:1]))


def test_a_wordpiece_is_embedded_as_the_text_that_has_only_it():
    found = find(DEFAULT_ENCODER)
    vocabulary = json.loads(found.tokenizer.read_bytes())["model"]["vocab"]
    table = found.embed_wordpieces(np.array([vocabulary["moss"], vocabulary["graph"]]))
    lengths = np.linalg.norm(table, axis=1, keepdims=True)
    assert table / lengths == pytest.approx(found.embed(["moss", "graph"]), abs=1e-5)
    assert lengths.min() > 2


@pytest.mark.parametrize(("gpu", "is_used"), [("right", True), ("wrong", False), ("broken", False)])
def test_a_gpu_is_used_only_if_it_gives_the_processors_vectors(tmp_path, monkeypatch, gpu, is_used):
    """A session on the processor stands in for the GPU's."""
    on_processor, texts_on_gpu = onnxruntime.InferenceSession, []
    other = written(tmp_path / "other", files(weights=OTHER_WEIGHTS)) / "onnx/model.onnx"

    class OnGpu(on_processor):
        def run(self, outputs, inputs):
            texts_on_gpu.append(inputs["input_ids"].tolist())
            return super().run(outputs, inputs)

    def session(path, options, providers):
        if providers == ["CPUExecutionProvider"]:
            return on_processor(path, options, providers)
        if gpu == "broken":
            raise RuntimeError("no driver")
        return OnGpu(path if gpu == "right" else other, options, providers[1:])

    available = [*onnxruntime.get_available_providers(), "CUDAExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", session)
    monkeypatch.setattr(encoder, "_TRIAL", "moss")  # The stand-in tokenizer knows no other word.
    found = find(written(tmp_path / "own", files()))
    texts_on_gpu.clear()
    assert found.embed(["moss"])[0] == pytest.approx([0.6, 0.8])
    assert bool(texts_on_gpu) == is_used
