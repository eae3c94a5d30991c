"""A trained model on disk: `weights.safetensors` beside the `card.json` that describes it."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from generator.errors import UserError
from generator.files import write_atomically

if TYPE_CHECKING:
    from torch import nn

FORMAT = 1
WEIGHTS_FILE = "weights.safetensors"
CARD_FILE = "card.json"
_NEXT_CARD_FILE = ".next-card.json"
_REPLACED = "replaced"
_DTYPES = {
    "F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1",
    "U64": "<u8", "U32": "<u4", "U16": "<u2", "U8": "u1", "BOOL": "?",
}  # fmt: skip

logger = logging.getLogger(__name__)

Card = dict[str, Any]
Network = TypeVar("Network", bound="nn.Module")


def _unusable(folder: Path, model: str, cause: str) -> UserError:
    return UserError(
        f"cannot use the {model} weights in {folder}: {cause}; restore the folder, "
        f"or make them anew with `python -m generator train {model}`"
    )


@dataclass(frozen=True)
class Weights:
    """Arrays that were stored in half precision are float32 here."""

    folder: Path
    arrays: dict[str, np.ndarray]
    card: Card

    @property
    def fingerprint(self) -> str:
        return self.card["fingerprint"]

    @property
    def config(self) -> dict[str, Any]:
        return self.card["config"]

    def checked(self, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
        """Return the arrays, which must have exactly these names and shapes."""
        wanted = {name: tuple(shape) for name, shape in shapes.items()}
        found = {name: array.shape for name, array in self.arrays.items()}
        if odd := wanted.items() ^ found.items():
            cause = f"they are for another network ({min(odd)[0]} differs)"
            raise _unusable(self.folder, self.card["model"], cause)
        return self.arrays

    def load_into(self, network: Network) -> Network:
        """Fill a torch network of exactly these shapes, and put it in evaluation mode."""
        state = network.state_dict()
        arrays = self.checked({name: tensor.shape for name, tensor in state.items()})
        network.load_state_dict({name: state[name].new_tensor(a) for name, a in arrays.items()})
        return network.eval()


def _read_safetensors(data: bytes) -> dict[str, np.ndarray]:
    """Read the arrays of a safetensors file, with half precision widened to float32.

    The file is its header's length in eight bytes, a JSON header, and the little-endian arrays.
    The `safetensors` library is native code, which Pyodide does not have.
    """
    start = 8 + int.from_bytes(data[:8], "little")
    arrays = {}
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            array = np.frombuffer(data[start + first : start + last], _DTYPES[entry["dtype"]])
            dtype = np.float32 if entry["dtype"] == "F16" else array.dtype
            arrays[name] = array.astype(dtype).reshape(entry["shape"])
    return arrays


def _fingerprint(data: bytes, card: Card) -> str:
    """Hash the numbers with what gives them meaning, so that an edited vocabulary is noticed."""
    digest = hashlib.sha256(data)
    digest.update(json.dumps([card.get("config"), card.get("vocabulary")], sort_keys=True).encode())
    return digest.hexdigest()[:12]


def _parse_card(path: Path, model: str) -> Card:
    try:
        card = json.loads(path.read_bytes())
        newer, owner = card["format"] > FORMAT, card["model"]
    except OSError as error:
        raise _unusable(path.parent, model, f"{path.name}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise _unusable(path.parent, model, f"{path.name} is damaged") from None
    if newer:
        raise UserError(f"{path} has format {card['format']}, which is newer; upgrade Fermata")
    if owner != model:
        raise UserError(f"{path.parent} holds the weights of {owner}, not {model}; name another")
    return card


def _read_pair(folder: Path, model: str) -> tuple[bytes, Card]:
    try:
        data = (folder / WEIGHTS_FILE).read_bytes()
    except OSError as error:
        raise _unusable(folder, model, f"{WEIGHTS_FILE}: {error.strerror}") from None
    waiting = [_NEXT_CARD_FILE] if (folder / _NEXT_CARD_FILE).exists() else []
    for name in [*waiting, CARD_FILE]:
        card = _parse_card(folder / name, model)
        if card.get("fingerprint") == _fingerprint(data, card):
            return data, card
    raise _unusable(folder, model, "they are damaged, or are not the ones that the card describes")


def _write_pair(folder: Path, data: bytes, card: Card) -> None:
    """Replace the weights and the card, so that a kill at any moment leaves a matching pair.

    Two files cannot be replaced in one step, so the new card waits beside the old one.
    """
    text = json.dumps(card, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    waiting, weights = folder / _NEXT_CARD_FILE, folder / WEIGHTS_FILE
    if waiting.exists() and weights.exists():
        earlier = _parse_card(waiting, card["model"])
        if earlier["fingerprint"] == _fingerprint(weights.read_bytes(), earlier):
            waiting.replace(folder / CARD_FILE)
    write_atomically(waiting, text.encode(), durable=True)
    write_atomically(weights, data, durable=True)
    waiting.replace(folder / CARD_FILE)


def save_weights(
    folder: Path, model: str, arrays: Mapping[str, Any], card: Card, half: bool = False
) -> str:
    """Store tensors or arrays, in float16 if `half`, and return their fingerprint."""
    import safetensors.numpy

    stored = {}
    for name, value in arrays.items():
        array = value if isinstance(value, np.ndarray) else value.detach().cpu().numpy()
        if not np.isfinite(array).all():
            raise UserError(f"training diverged ({name} is not finite); lower the learning rate")
        fits = array.dtype.kind == "f" and abs(array).max(initial=0) < np.finfo(np.float16).max
        stored[name] = array.astype(np.float16 if half and fits else array.dtype, order="C")
    data = safetensors.numpy.save(stored)
    card = json.loads(json.dumps(card))
    fingerprint = _fingerprint(data, card)
    heading = {"format": FORMAT, "model": model, "fingerprint": fingerprint}
    _write_pair(folder, data, heading | card | heading)
    return fingerprint


def load_weights(folder: Path, model: str, **expected: Any) -> Weights:
    """Load weights that match their card. Each of `expected` must equal the card's entry."""
    data, card = _read_pair(folder, model)
    for entry, value in json.loads(json.dumps(expected)).items():
        if card.get(entry) != value:
            raise _unusable(folder, model, f"they were trained with another {entry}")
    return Weights(folder, _read_safetensors(data), card)


def copy_weights(source: Path, target: Path, model: str) -> None:
    """Check a pair and put it in the place of whatever pair `target` holds."""
    _write_pair(target, *_read_pair(source, model))


def set_aside(folder: Path, model: str) -> None:
    """Keep a copy of weights that are about to be replaced: they may be someone's only one."""
    if not (folder / WEIGHTS_FILE).is_file():
        return
    try:
        data, card = _read_pair(folder, model)
    except UserError:  # they may be whole, and from a newer Fermata
        name = f"unreadable-{_fingerprint((folder / WEIGHTS_FILE).read_bytes(), {})}"
        kept, earlier = folder / _REPLACED / name / model, shutil.ignore_patterns(_REPLACED)
        shutil.copytree(folder, kept, ignore=earlier, dirs_exist_ok=True)
        logger.warning("the weights that were there cannot be read, and are in %s", kept)
        return
    kept = folder / _REPLACED / card["fingerprint"]
    _write_pair(kept / model, data, card)
    logger.warning("the weights that were there are kept; `--models %s` uses them", kept)


def owner_of(folder: Path) -> str | None:
    """Read which model the folder's card names, if it has a card of ours."""
    try:
        return json.loads((folder / CARD_FILE).read_bytes())["model"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
