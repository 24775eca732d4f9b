"""Running an ONNX model on one text, on the processor or on a GPU."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from peerage.shared.numerics.arrays import Floats

log = logging.getLogger("peerage.scoring")

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_MOST_CHARACTERS = 5120  # No more can fit in 256 tokens, and tokenising the rest takes time.
_TRIAL = "A trial of the encoder, which has to turn this sentence into a vector."
_ROUNDING = 1e-4  # of the length of a model's output


def open_tokenizer(path: Path, tokens: int) -> Any:
    """Returns a tokenizer that reads so many tokens of a text, whatever its file's own limits."""
    from tokenizers import Tokenizer, Truncation

    described = Tokenizer.from_file(str(path))
    described.padding = None
    described.truncation = Truncation(tokens)
    return described.compile()


def open_session(model: Path, tokenizer: Any, threads: int, *, may_use_gpu: bool) -> Any:
    """Returns a session that has run once. It is on the GPU if that gives the processor's output.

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
        log.warning("The GPU cannot run the encoder, so the processor does", exc_info=True)
        return on_processor
    if difference <= _ROUNDING * np.linalg.norm(expected):
        return on_gpu
    log.warning("The GPU gives other embeddings than the processor, so it is not used")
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
