"""The sentence encoder: an ONNX model and its tokenizer, from Hugging Face or a folder."""

import hashlib
import logging
import mmap
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from peerage.shared.api.settings.scoring import DEFAULT_ENCODER, ScoringSettings
from peerage.shared.errors import DeploymentError
from peerage.shared.files.disk import file_chunks
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores
from peerage.shared.runtime.config import Config

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_8_BIT_FILE = "onnx/model_quantized.onnx"  # of the default encoder
_8_BIT_MARK = "-8-bit"  # ends the identity of such an encoder
_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
# ONNX's protobuf names an external weights file by the key "location" and the name's length.
_WEIGHTS_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_TOKENS = 256
_WORDPIECES_PER_BATCH = 64
_SECONDS_BETWEEN_TRIES = 60

_hub_failures: dict[tuple[str, ...], tuple[float, str]] = {}
log = logging.getLogger("peerage.scoring")

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
MOST_CHARACTERS = 5120  # 256 tokens never hold more, and tokenising the rest takes time.
_TRIAL = "A trial of the encoder, which has to turn this sentence into a vector."
_ROUNDING = 1e-4  # the relative difference between GPU and CPU outputs that is tolerated


class NoEncoderError(DeploymentError):
    """The encoder is not allowed, cannot be fetched or does not work."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"The encoder {name} cannot be loaded: {cause}.")


@dataclass(frozen=True)
class Encoder:
    """A model that turns a text into a vector."""

    name: str
    model: Path
    tokenizer: Path
    pooling: str
    threads: int  # how many texts it embeds at once

    @classmethod
    def find(
        cls, settings: ScoringSettings, config: Config, *, prefer_8_bits: bool = False
    ) -> "Encoder":
        """Returns the encoder that the settings name. It is downloaded if need be, and test-run.

        Only the default encoder has 8-bit weights, which take about half the time.
        """
        name = settings.encoder
        allowed = [pattern.strip() for pattern in config.encoders.split(",")]
        escapes = ".." in Path(name).parts and "*" not in allowed
        if escapes or not any(fnmatchcase(name, pattern) for pattern in allowed):
            raise NoEncoderError(name, "this server's PEERAGE_ENCODERS does not allow it")
        encoder = cls(name, *_files(name, prefer_8_bits), settings.pooling, config.threads)
        _load(encoder, encoder.identity)
        return encoder

    @classmethod
    def with_identity(cls, identity: str, settings: ScoringSettings, config: Config) -> "Encoder":
        """Returns the encoder that another worker has found for these settings."""
        encoder = cls.find(settings, config, prefer_8_bits=identity.endswith(_8_BIT_MARK))
        if encoder.identity != identity:
            raise NoEncoderError(encoder.name, "the scoring workers have different versions of it")
        return encoder

    @property
    def has_8_bits(self) -> bool:
        return self.model.match(_8_BIT_FILE)

    @property
    def identity(self) -> str:
        """A cache key that is equal when the embeddings are equal, whatever the encoder's name."""
        weights = [self.model.parent / file for file in _weight_files(self.name, self.model)]
        digests = _digest(self.model, *weights), _digest(self.tokenizer)
        identity = "-".join(["embedding", *digests, self.pooling, str(_TOKENS)])
        return identity + _8_BIT_MARK if self.has_8_bits else identity

    def embed(self, texts: Sequence[str]) -> Floats:
        """Returns the texts' embeddings, (texts, dimensions), each of unit length.

        Each thread embeds one text at a time. On a CPU, padding a batch costs more than batching
        saves, and threads that share one text wait for each other. With 8-bit weights, a vector
        would also depend on the rest of its batch.
        """
        session, tokenizer = _load(self, self.identity)
        with ThreadPoolExecutor(self.threads) as pool:
            states = pool.map(lambda text: _states(session, _token_ids(tokenizer, text)), texts)
            vectors = np.concatenate([self._pooled(own) for own in states])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def embed_wordpieces(self, wordpieces: Ints) -> Floats:
        """Returns the output for a text of each wordpiece alone, which is not of unit length."""
        session, tokenizer = _load(self, self.identity)
        [framed] = _token_ids(tokenizer, _TRIAL)
        plain = tokenizer.encode(_TRIAL, add_special_tokens=False).ids
        start = framed.tolist().index(plain[0])
        frame = np.delete(framed, np.s_[start + 1 : start + len(plain)])  # as [CLS] ? [SEP]
        texts = np.tile(frame, (len(wordpieces), 1))
        texts[:, start] = wordpieces
        takes_one_text = session.get_inputs()[0].shape[:1] == [1]
        step = 1 if takes_one_text or self.has_8_bits else _WORDPIECES_PER_BATCH
        batches = np.split(texts, range(step, len(texts), step))
        outputs = on_all_cores(lambda ids: self._pooled(_states(session, ids)), batches)
        return np.concatenate(outputs, dtype=np.float32)

    def _pooled(self, states: Floats) -> Floats:
        return np.asarray(states.mean(axis=1) if self.pooling == "mean" else states[:, 0].copy())


@lru_cache(maxsize=1)
def _load(encoder: Encoder, _identity: str) -> tuple[Any, Any]:
    """Returns the model's session and its tokenizer. `_identity` keys the cache."""
    try:
        tokenizer = open_tokenizer(encoder.tokenizer.read_bytes(), _TOKENS)
        return _open_session(encoder, tokenizer), tokenizer
    except Exception as error:  # Neither library has a base class for its errors.
        cause = f"its files are not those of a text encoder ({type(error).__name__})"
        raise NoEncoderError(encoder.name, cause) from error


def _digest(*paths: Path) -> str:
    """Returns a hash of the files' contents, one after another."""
    return _cached_digest(paths, tuple(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=16)
def _cached_digest(paths: tuple[Path, ...], _modified: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        for chunk in file_chunks(path):
            digest.update(chunk)
    return digest.hexdigest()[:16]


def _weight_files(name: str, model: Path) -> list[str]:
    """Returns the external files that hold a large model's weights, such as model.onnx_data.

    Their names are relative to the model's folder.
    """
    status = model.stat()
    files = _locations(model, status.st_mtime_ns) if status.st_size else []
    if any(Path(file).is_absolute() or ".." in Path(file).parts for file in files):
        raise NoEncoderError(name, "its model names weights outside its own folder")
    return files


@lru_cache(maxsize=16)
def _locations(model: Path, _modified: int) -> list[str]:
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        spans = [(match.end(), ord(match[1])) for match in _WEIGHTS_LOCATION.finditer(data)]
        return sorted(
            {data[start : start + size].decode(errors="replace") for start, size in spans}
        )


def _files(name: str, prefer_8_bits: bool) -> tuple[Path, Path]:
    """Returns the paths of an encoder's model and of its tokenizer."""
    if (folder := Path(name).expanduser()).is_dir():
        return _in_folder(name, folder)
    if prefer_8_bits and name == DEFAULT_ENCODER:
        with suppress(NoEncoderError):  # Without a network, the cache may have the other weights.
            return _from_hub(name, _8_BIT_FILE)
    return _from_hub(name, *_MODEL_FILES)


def _in_folder(name: str, folder: Path) -> tuple[Path, Path]:
    """Returns the paths of the model and of the tokenizer in a folder."""
    model = next((folder / file for file in _MODEL_FILES if (folder / file).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise NoEncoderError(name, "its folder needs tokenizer.json and onnx/model.onnx")
    for file in _weight_files(name, model):
        if not (model.parent / file).is_file():
            raise NoEncoderError(name, f"its folder needs the weights, {file}, beside {model.name}")
    return model, folder / "tokenizer.json"


def _from_hub(name: str, *model_files: str) -> tuple[Path, Path]:
    """Downloads an encoder, and returns its model and tokenizer. A failure is cached a minute."""
    when, cause = _hub_failures.get((name, *model_files), (-np.inf, ""))
    if time.monotonic() - when < _SECONDS_BETWEEN_TRIES:
        raise NoEncoderError(name, cause)
    from huggingface_hub import errors

    try:
        return _download(name, model_files)
    except NoEncoderError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        cause = "it is neither a folder nor a model on the Hugging Face hub"
    except errors.RemoteEntryNotFoundError:
        cause = "on the hub it lacks tokenizer.json, onnx/model.onnx or that model's weights"
    except Exception as error:  # The errors of the hub's HTTP client come through unwrapped.
        cause = f"it is not in the cache, and the download failed ({type(error).__name__})"
    _hub_failures[name, *model_files] = time.monotonic(), cause
    raise NoEncoderError(name, cause)


def _download(name: str, model_files: Sequence[str]) -> tuple[Path, Path]:
    """Fetches an encoder's files, all of one revision, and returns the model and the tokenizer.

    The model is the first or the last of `model_files`. A copy in the hub's cache is used without
    asking the hub.
    """
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    def fetch(file: str, revision: str | None) -> Path:
        cached = try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(name, file, revision=revision))

    tokenizer = fetch("tokenizer.json", _REVISIONS.get(name))
    snapshot = tokenizer.parent  # The cache names this folder after the revision.

    file = next((file for file in model_files if (snapshot / file).is_file()), model_files[0])
    try:
        model = fetch(file, snapshot.name)
    except errors.RemoteEntryNotFoundError:
        model = fetch(model_files[-1], snapshot.name)
    for weights in _weight_files(name, model):
        fetch((model.parent / weights).relative_to(snapshot).as_posix(), snapshot.name)
    return model, tokenizer


def open_tokenizer(description: bytes, tokens: int) -> Any:
    """Returns a tokenizer that truncates at `tokens`, whatever limits its file sets."""
    from tokenizers import Tokenizer, Truncation

    described = Tokenizer.from_str(description.decode())
    described.padding = None
    described.truncation = Truncation(tokens)
    return described.compile()


def _open_session(encoder: Encoder, tokenizer: Any) -> Any:
    """Returns a tested session. It is on the GPU only if the GPU's output matches the CPU's.

    So workers with a GPU and workers without one can share their embeddings.
    """
    # Its official builds report to Microsoft, unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    model, options = encoder.model, onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    on_processor = onnxruntime.InferenceSession(model, options, [_CPU])
    trial = _token_ids(tokenizer, _TRIAL)
    expected = _states(on_processor, trial)
    # Rounding to 8 bits would magnify the slight differences between a GPU and a CPU.
    if encoder.has_8_bits or _CUDA not in onnxruntime.get_available_providers():
        return on_processor
    try:
        # By default CUDA multiplies with a shorter mantissa than a 32-bit float has.
        on_gpu = onnxruntime.InferenceSession(model, options, [(_CUDA, {"use_tf32": 0}), _CPU])
        difference = np.linalg.norm(_states(on_gpu, trial) - expected)
    except Exception:  # The library has no base class for its errors.
        log.warning("The GPU cannot run the encoder, so the CPU is used", exc_info=True)
        return on_processor
    if difference <= _ROUNDING * np.linalg.norm(expected):
        return on_gpu
    log.warning("The GPU gives different embeddings from the CPU, so the CPU is used")
    return on_processor


def _token_ids(tokenizer: Any, text: str) -> Ints:
    """Returns a batch of one text: (1, tokens)."""
    return np.array([tokenizer.encode(text[:MOST_CHARACTERS]).ids], np.int64)


def _states(session: Any, ids: Ints) -> Floats:
    """Returns the model's output for each token of some texts: (texts, tokens, dimensions)."""
    given = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    inputs = {wanted.name: given[wanted.name] for wanted in session.get_inputs()}
    output = session.run(None, inputs)[0]
    return np.asarray(output if output.ndim == 3 else output[:, None])  # Some pool by themselves.
