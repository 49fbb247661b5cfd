"""A sentence-embedding model from the Hugging Face hub, on onnxruntime."""

import os

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer


class Model:
    def __init__(self, name: str) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        # This is the worker's share of the cores. Left alone, onnxruntime would take them all in each worker.
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", "0"))
        self._session = onnxruntime.InferenceSession(hf_hub_download(name, "onnx/model.onnx"), options)

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """A row for each text: the mean of its tokens' vectors, scaled to a length of 1."""
        # This pads to the longest text, and not to the fixed length that the model's file asks for.
        encoded = self._tokenizer.encode_batch(texts, padding=Padding())
        tokens = np.array([text.ids for text in encoded])
        present = np.array([text.attention_mask for text in encoded])
        (states,) = self._session.run(
            ["last_hidden_state"],
            {"input_ids": tokens, "attention_mask": present, "token_type_ids": np.zeros_like(tokens)},
        )
        vectors: NDArray[np.float32] = np.einsum("tpd,tp->td", states, present.astype(np.float32))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
