"""Joining the studio to the JavaScript of its worker, under Pyodide."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from generator.compose.backend import NUMPY
from generator.render.formats import Sound
from generator.studio.requests import Studio

_LANES = 4


class WebToolkit:
    """Verovio's JavaScript toolkit, which takes options as an object of that language."""

    def __init__(self, toolkit: Any, parse_json: Callable[[str], Any]) -> None:
        self._toolkit, self._parse_json = toolkit, parse_json

    def setOptions(self, options: dict[str, Any], /) -> object:
        return self._toolkit.setOptions(self._parse_json(json.dumps(options)))

    def loadData(self, data: str, /) -> object:
        return self._toolkit.loadData(data)

    def redoLayout(self) -> object:
        return self._toolkit.redoLayout()

    def getPageCount(self) -> int:
        return self._toolkit.getPageCount()

    def renderToSVG(self, page: int, /) -> str:
        return self._toolkit.renderToSVG(page)


def vector_product(kernel: Callable[..., None]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Make `Backend.product` out of the kernel in site/studio/products.wat."""

    def product(rows: np.ndarray, weight: np.ndarray) -> np.ndarray:
        (count, width), is_single = rows.shape, rows.dtype == weight.dtype == np.float32
        if width % _LANES or not (is_single and rows.size and weight.shape[1:] == (width,)):
            return np.einsum("ri,oi->ro", rows, weight)  # without BLAS, quicker than `@`
        outputs = np.empty((count, len(weight)), np.float32)
        arrays = np.ascontiguousarray(rows), np.ascontiguousarray(weight), outputs
        kernel(*(array.__array_interface__["data"][0] for array in arrays), *outputs.shape, width)
        return outputs

    return product


def start(worker: Any) -> Callable[[str], str]:
    """Take what studio/worker.js offers, and give the function that answers requests."""
    NUMPY.product = vector_product(worker.product)
    toolkit = WebToolkit(worker.toolkit, worker.parseJson)
    return Studio(toolkit, Sound(worker.program, tempo=worker.tempo), worker.report).answer
