"""Embeds text with MiniLM on onnxruntime. The first import downloads the model from the Hugging Face hub."""

import numpy as np
import onnxruntime
import tokenizers
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

_MODEL = "Xenova/all-MiniLM-L6-v2"

tokenizers.set_max_threads(1)
_tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json")).compile()
_options = onnxruntime.SessionOptions()
_options.intra_op_num_threads = 1
_session = onnxruntime.InferenceSession(hf_hub_download(_MODEL, "onnx/model.onnx"), _options)


def embed_all(texts: NDArray[np.str_]) -> NDArray[np.float32]:
    """Gives a unit vector for each text: the direction of the mean of its tokens' vectors."""
    # The tokenizer's file pads to a fixed length, which would make a query as slow as a document.
    encodings = _tokenizer.encode_batch(texts.tolist(), padding=tokenizers.Padding())
    ids = np.array([each.ids for each in encodings])
    mask = np.array([each.attention_mask for each in encodings])
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    sums = (_session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def embed(query: str) -> list[float]:
    return list(map(float, embed_all(np.array([query]))[0]))
