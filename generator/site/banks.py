"""The note banks that the browser plays from, and the instruments that a listener may choose."""

from collections.abc import Iterable, Iterator

from generator.music.piece import Piece
from generator.render.bank import load_bank
from generator.render.formats import Sound
from generator.render.instruments import program_of
from generator.site.pages import File
from generator.site.timeline import CHORALE_BANK, bank_name

INSTRUMENTS = {"piano": "Piano", "organ": "Church organ", "choir": "Choir"}


def instrument_choices(sound: Sound) -> list[tuple[str, str]]:
    """List the menu's names and labels. The first is the sound of the site's MP3s."""
    program = None if sound.soundfont else program_of(sound.instrument)
    own = [(name, label) for name, label in INSTRUMENTS.items() if program_of(name) == program]
    others = [choice for choice in INSTRUMENTS.items() if choice not in own]
    return (own or [(CHORALE_BANK, "As recorded")]) + others


def bank_files(pieces: Iterable[Piece], sound: Sound) -> Iterator[File]:
    """Copy the banks that these pieces can be played from."""
    examples = {bank_name(piece): piece for piece in pieces}
    banks = {name: sound.bank(piece) for name, piece in examples.items()}
    if CHORALE_BANK in banks:
        for name, _ in instrument_choices(sound)[1:]:
            banks[name] = load_bank(name, None, sound.cache)
    for name, bank in banks.items():
        for path in bank.files():
            yield f"banks/{name}/{path.name}", path.read_bytes()
