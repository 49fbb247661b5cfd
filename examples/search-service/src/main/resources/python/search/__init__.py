"""What the Java interface Embedder calls."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import pyferry
from search.model import Model

log = logging.getLogger(__name__)


@dataclass
class Document:
    id: str
    text: str


@dataclass
class Entry:
    document: Document
    vector: NDArray[np.float32]


class Embedder:
    """Each worker builds one, and keeps it."""

    def __init__(self, model: str, batch_size: int) -> None:
        self._model = Model(model)
        self._batch_size = batch_size

    # No query's vector depends on another query, so those of many requests may share one run of the model.
    @pyferry.udf(pure=True)
    def embed(self, queries: NDArray[np.object_]) -> NDArray[np.float32]:
        return self._model.embed(queries.tolist())

    def embed_documents(self, documents: list[Document]) -> Iterator[Entry]:
        log.info("Embedding %d documents", len(documents))
        for start in range(0, len(documents), self._batch_size):
            batch = documents[start : start + self._batch_size]
            yield from map(Entry, batch, self._model.embed([document.text for document in batch]))
