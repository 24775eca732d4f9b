"""The sentence encoder: an ONNX model and its tokenizer, from Hugging Face or a folder."""

import hashlib
import logging
import mmap
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from peerage.shared.api.settings import DEFAULT_ENCODER, ScoringSettings
from peerage.shared.errors import DeploymentError
from peerage.shared.files.disk import file_chunks
from peerage.shared.numerics.arrays import Floats
from peerage.shared.runtime.config import Config

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_QUANTISED_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx")  # with 8-bit weights
_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
# ONNX's protobuf names an external weights file by the key "location" and the name's length.
_WEIGHTS_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_TOKENS, _QUICK_TOKENS = 256, 128
_SECONDS_BETWEEN_TRIES = 60

_hub_failures: dict[tuple[str, bool], tuple[float, str]] = {}
log = logging.getLogger("peerage.scoring")

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_MOST_CHARACTERS = 5120  # 256 tokens never hold more, and tokenising the rest takes time.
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
    threads: int
    quick: bool = False
    tokens: int = _TOKENS

    @classmethod
    def find(cls, settings: ScoringSettings, config: Config) -> "Encoder":
        """Returns the encoder that the settings name. It is downloaded if need be, and test-run."""
        name, quick = settings.encoder, settings.quick
        allowed = [pattern.strip() for pattern in config.encoders.split(",")]
        escapes = ".." in Path(name).parts and "*" not in allowed
        if escapes or not any(fnmatchcase(name, pattern) for pattern in allowed):
            raise NoEncoderError(name, "this server's PEERAGE_ENCODERS does not allow it")
        folder = Path(name).expanduser()
        files = _in_folder(name, folder, quick) if folder.is_dir() else _from_hub(name, quick)
        encoder = cls(name, *files, settings.pooling, config.threads, quick)
        _load(encoder, encoder.identity)
        return encoder

    @property
    def identity(self) -> str:
        """A cache key that is equal when the embeddings are equal, whatever the encoder's name."""
        weights = [self.model.parent / file for file in _weight_files(self.name, self.model)]
        digests = _digest(self.model, *weights), _digest(self.tokenizer)
        return "-".join(["embedding", *digests, self.pooling, str(self.tokens)])

    def with_identity(self, identity: str) -> "Encoder":
        """Returns this encoder with the token limit that gives it this identity."""
        for tokens in (_TOKENS, _QUICK_TOKENS):
            if (encoder := replace(self, tokens=tokens)).identity == identity:
                return encoder
        raise NoEncoderError(self.name, "the scoring workers have different versions of it")

    def embed(self, texts: Iterable[str]) -> Floats:
        """Returns the texts' embeddings, (texts, dimensions), each of unit length.

        Texts are embedded one at a time. On a CPU, padding a batch costs more than batching saves,
        and with 8-bit weights a vector would depend on the rest of its batch.
        """
        whole = replace(self, tokens=_TOKENS)
        session, tokenizers = _load(whole, whole.identity)
        states = (token_states(session, tokenizers[self.tokens], text) for text in texts)
        vectors = np.stack([s.mean(axis=0) if self.pooling == "mean" else s[0] for s in states])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def keys_by_identity(
    identity: str, keys: Iterable[str], papers: Iterable[str], *, quick: bool
) -> dict[str, set[str]]:
    """Groups the documents' keys by the identity of the embedding that each needs.

    Quick scoring reads only the start of a publication. Submissions are few, and truncating them
    costs more quality, so they keep the full token limit.
    """
    if not quick:
        return {identity: set(keys)}
    shortened = f"{identity.removesuffix(f'-{_TOKENS}')}-{_QUICK_TOKENS}"
    everything, submitted = set(keys), set(papers)
    return {identity: everything & submitted, shortened: everything - submitted}


@lru_cache(maxsize=1)
def _load(encoder: Encoder, _identity: str) -> tuple[Any, dict[int, Any]]:
    """Returns the model's session, and a tokenizer for each limit. `_identity` keys the cache."""
    try:
        tokenizers = {
            tokens: open_tokenizer(encoder.tokenizer, tokens) for tokens in (_TOKENS, _QUICK_TOKENS)
        }
        # Rounding to 8 bits would magnify the slight differences between a GPU and a CPU.
        may_use_gpu = encoder.model.name != Path(_QUANTISED_FILES[0]).name
        session = open_session(
            encoder.model, tokenizers[_TOKENS], encoder.threads, may_use_gpu=may_use_gpu
        )
    except Exception as error:  # Neither library has a base class for its errors.
        cause = f"its files are not those of a text encoder ({type(error).__name__})"
        raise NoEncoderError(encoder.name, cause) from error
    return session, tokenizers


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


def _in_folder(name: str, folder: Path, quick: bool) -> tuple[Path, Path]:
    """Returns the paths of the model and of the tokenizer in a folder."""
    files = (*_QUANTISED_FILES, *_MODEL_FILES) if quick else _MODEL_FILES
    model = next((folder / file for file in files if (folder / file).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise NoEncoderError(name, "its folder needs tokenizer.json and onnx/model.onnx")
    for file in _weight_files(name, model):
        if not (model.parent / file).is_file():
            raise NoEncoderError(name, f"its folder needs the weights, {file}, beside {model.name}")
    return model, folder / "tokenizer.json"


def _from_hub(name: str, quick: bool) -> tuple[Path, Path]:
    """Downloads an encoder, and returns its model and tokenizer. A failure is cached a minute."""
    when, cause = _hub_failures.get((name, quick), (-np.inf, ""))
    if time.monotonic() - when < _SECONDS_BETWEEN_TRIES:
        raise NoEncoderError(name, cause)
    from huggingface_hub import errors

    try:
        return _download(name, quick)
    except NoEncoderError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        cause = "it is neither a folder nor a model on the Hugging Face hub"
    except errors.RemoteEntryNotFoundError:
        cause = "on the hub it lacks tokenizer.json, onnx/model.onnx or that model's weights"
    except Exception as error:  # The errors of the hub's HTTP client come through unwrapped.
        cause = f"it is not in the cache, and the download failed ({type(error).__name__})"
    _hub_failures[name, quick] = time.monotonic(), cause
    raise NoEncoderError(name, cause)


def _download(name: str, quick: bool) -> tuple[Path, Path]:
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

    def fetch_model() -> Path:
        for file in _QUANTISED_FILES if quick else ():
            cached = try_to_load_from_cache(name, file, revision=snapshot.name)
            if cached is None or isinstance(cached, str):  # Otherwise the hub is known to lack it.
                with suppress(errors.RemoteEntryNotFoundError):
                    return fetch(file, snapshot.name)
        file = next((file for file in _MODEL_FILES if (snapshot / file).is_file()), _MODEL_FILES[0])
        try:
            return fetch(file, snapshot.name)
        except errors.RemoteEntryNotFoundError:
            return fetch(_MODEL_FILES[1], snapshot.name)

    model = fetch_model()
    for weights in _weight_files(name, model):
        fetch((model.parent / weights).relative_to(snapshot).as_posix(), snapshot.name)
    return model, tokenizer


def open_tokenizer(path: Path, tokens: int) -> Any:
    """Returns a tokenizer that truncates at `tokens`, whatever limits its file sets."""
    from tokenizers import Tokenizer, Truncation

    described = Tokenizer.from_file(str(path))
    described.padding = None
    described.truncation = Truncation(tokens)
    return described.compile()


def open_session(model: Path, tokenizer: Any, threads: int, *, may_use_gpu: bool) -> Any:
    """Returns a tested session. It is on the GPU only if the GPU's output matches the CPU's.

    So workers with a GPU and workers without one can share their embeddings.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    on_processor = onnxruntime.InferenceSession(model, options, [_CPU])
    expected = token_states(on_processor, tokenizer, _TRIAL)
    if not may_use_gpu or _CUDA not in onnxruntime.get_available_providers():
        return on_processor
    try:
        # By default CUDA multiplies with a shorter mantissa than a 32-bit float has.
        on_gpu = onnxruntime.InferenceSession(model, options, [(_CUDA, {"use_tf32": 0}), _CPU])
        difference = np.linalg.norm(token_states(on_gpu, tokenizer, _TRIAL) - expected)
    except Exception:  # The library has no base class for its errors.
        log.warning("The GPU cannot run the encoder, so the CPU is used", exc_info=True)
        return on_processor
    if difference <= _ROUNDING * np.linalg.norm(expected):
        return on_gpu
    log.warning("The GPU gives different embeddings from the CPU, so the CPU is used")
    return on_processor


def token_states(session: Any, tokenizer: Any, text: str) -> Floats:
    """Returns the model's output for each of the text's tokens: (tokens, dimensions)."""
    ids = np.array([tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
    given = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    inputs = {wanted.name: given[wanted.name] for wanted in session.get_inputs()}
    return np.atleast_2d(session.run(None, inputs)[0][0])  # Some models pool by themselves.
