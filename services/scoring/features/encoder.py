"""The sentence encoder: an ONNX model and its tokenizer, from the hub or from a folder."""

import hashlib
import mmap
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from peerage.shared.api.settings import DEFAULT_ENCODER, ScoringSettings
from peerage.shared.errors import DeploymentError
from peerage.shared.numerics.arrays import Floats
from peerage.shared.runtime.config import Config

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
# How ONNX's protobuf names a file that holds a tensor: the key "location", and a value's length.
_WEIGHTS_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_TOKENS = 256
_CHARACTERS = 20 * _TOKENS  # No more can fit, and tokenising the rest takes time.
_SECONDS_BETWEEN_TRIES = 60

_hub_failures: dict[str, tuple[float, str]] = {}


class NoEncoderError(DeploymentError):
    """The encoder is not allowed, cannot be fetched or does not work."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"The encoder {name} cannot be had: {cause}.")


@dataclass(frozen=True)
class Encoder:
    """A model that turns a text into a vector."""

    name: str
    model: Path
    tokenizer: Path
    pooling: str
    threads: int

    @classmethod
    def find(cls, settings: ScoringSettings, config: Config) -> "Encoder":
        """Returns the encoder that the settings name, downloaded if need be, and tried once."""
        name = settings.encoder
        allowed = [pattern.strip() for pattern in config.encoders.split(",")]
        escapes = ".." in Path(name).parts and "*" not in allowed
        if escapes or not any(fnmatchcase(name, pattern) for pattern in allowed):
            raise NoEncoderError(name, "this server's PEERAGE_ENCODERS does not allow it")
        folder = Path(name).expanduser()
        model, tokenizer = _in_folder(name, folder) if folder.is_dir() else _from_hub(name)
        encoder = cls(name, model, tokenizer, settings.pooling, config.threads)
        _load(encoder, encoder.identity)
        return encoder

    @property
    def identity(self) -> str:
        """A name that is equal where embeddings are equal, whatever the encoder is called."""
        weights = [self.model.parent / file for file in _weight_files(self.name, self.model)]
        digests = _digest(self.model, *weights), _digest(self.tokenizer)
        return "-".join(["embedding", *digests, self.pooling, str(_TOKENS)])

    def embed(self, texts: Iterable[str]) -> Floats:
        """Returns the texts' embeddings, (texts, dimensions), each of unit length.

        One text at a time: on a processor, padding a batch costs more than batching saves.
        """
        session, tokenizer = _load(self, self.identity)
        states = (_token_states(session, tokenizer, text) for text in texts)
        vectors = np.stack([s.mean(axis=0) if self.pooling == "mean" else s[0] for s in states])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _token_states(session: Any, tokenizer: Any, text: str) -> Floats:
    """Returns the model's output for each of the text's tokens: (tokens, dimensions)."""
    ids = np.array([tokenizer.encode(text[:_CHARACTERS]).ids], np.int64)
    given = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    inputs = {wanted.name: given[wanted.name] for wanted in session.get_inputs()}
    return np.atleast_2d(session.run(None, inputs)[0][0])  # Some models pool by themselves.


@lru_cache(maxsize=1)
def _load(encoder: Encoder, _identity: str) -> tuple[Any, Any]:
    """Returns the model's session and its tokenizer. `_identity` only keys the cache."""
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = encoder.threads
    try:
        session = onnxruntime.InferenceSession(encoder.model, options, ["CPUExecutionProvider"])
        described = Tokenizer.from_file(str(encoder.tokenizer))
        # Tokenizer files come with limits of their own.
        described.padding = None
        described.truncation = Truncation(_TOKENS)
        tokenizer = described.compile()
        _token_states(session, tokenizer, "trial")
    except Exception as error:  # Neither library has a base class for its errors.
        cause = f"its files are not those of a text encoder ({type(error).__name__})"
        raise NoEncoderError(encoder.name, cause) from error
    return session, tokenizer


def _digest(*paths: Path) -> str:
    """Returns a hash of the files' contents, one after another."""
    return _cached_digest(paths, tuple(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=16)
def _cached_digest(paths: tuple[Path, ...], _modified: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
    return digest.hexdigest()[:16]


def _weight_files(name: str, model: Path) -> list[str]:
    """Returns the files that hold a large model's weights, such as model.onnx_data.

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


def _in_folder(name: str, folder: Path) -> tuple[Path, Path]:
    """Returns the paths of the model and of the tokenizer in a folder."""
    model = next((folder / file for file in _MODEL_FILES if (folder / file).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise NoEncoderError(name, "its folder needs tokenizer.json and onnx/model.onnx")
    for file in _weight_files(name, model):
        if not (model.parent / file).is_file():
            raise NoEncoderError(name, f"its folder needs the weights, {file}, beside model.onnx")
    return model, folder / "tokenizer.json"


def _from_hub(name: str) -> tuple[Path, Path]:
    """Returns the paths of the model and of the tokenizer. A failure is remembered a while."""
    when, cause = _hub_failures.get(name, (-np.inf, ""))
    if time.monotonic() - when < _SECONDS_BETWEEN_TRIES:
        raise NoEncoderError(name, cause)
    from huggingface_hub import errors

    try:
        return _download(name)
    except NoEncoderError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        cause = "it is neither a folder nor a model on the Hugging Face hub"
    except errors.RemoteEntryNotFoundError:
        cause = "on the hub it lacks tokenizer.json, onnx/model.onnx or that model's weights"
    except Exception as error:  # Those of the hub's HTTP client come through unwrapped.
        cause = f"it is not in the cache, and the hub did not give it ({type(error).__name__})"
    _hub_failures[name] = time.monotonic(), cause
    raise NoEncoderError(name, cause)


def _download(name: str) -> tuple[Path, Path]:
    """Fetches an encoder's files, all of one revision, and returns the model and the tokenizer.

    A copy in the hub's cache is used without asking the hub.
    """
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    def fetch(file: str, revision: str | None) -> Path:
        cached = try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(name, file, revision=revision))

    tokenizer = fetch("tokenizer.json", _REVISIONS.get(name))
    snapshot = tokenizer.parent  # The cache names this folder after the revision.
    file = next((file for file in _MODEL_FILES if (snapshot / file).is_file()), _MODEL_FILES[0])
    try:
        model = fetch(file, snapshot.name)
    except errors.RemoteEntryNotFoundError:
        model = fetch(_MODEL_FILES[1], snapshot.name)
    for weights in _weight_files(name, model):
        fetch((model.parent / weights).relative_to(snapshot).as_posix(), snapshot.name)
    return model, tokenizer
