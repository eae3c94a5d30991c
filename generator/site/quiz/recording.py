"""A quiz track's files. The job is never told whose piece it has."""

from generator.jobs.cache import Product
from generator.music.piece import Piece
from generator.render.engraving import to_svg
from generator.render.formats import Sound, render


def record(piece: Piece, sound: Sound) -> Product:
    # Narrow, so that two scores stand side by side on a desk and one fits a phone.
    score = to_svg(piece, layout="narrow").encode()
    return Product({**render(piece, ("mp3",), sound), "svg": score})
