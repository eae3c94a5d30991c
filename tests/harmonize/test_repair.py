from dataclasses import replace

from generator.compose.models import load_composer
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.repair import repaired
from generator.harmonize.tasks import prepare
from generator.music.rules import find_parallels
from tests.readers.samples import abc

TUNE = abc("c G A B | c d He2 | e d c B | A G HG2 | G A B c | d d Hc2 |]").encode()


def test_only_the_passage_round_a_fault_is_written_anew():
    composer, task = load_composer(), prepare(TUNE, HarmonizeOptions()).task
    (sound,) = repaired(composer, task, composer.complete([task], [0]), 0)
    soprano, alto, tenor, bass = sound.voices
    octaves = [replace(note, pitch=note.pitch - 24) for note in soprano if 192 <= note.start < 240]
    others = [note for note in bass if note.end <= 192 or note.start >= 240]
    faulty_bass = tuple(sorted(octaves + others, key=lambda note: note.start))
    faulty = replace(sound, voices=(soprano, alto, tenor, faulty_bass))

    kept, mended = repaired(composer, task, [sound, faulty], 0)
    assert find_parallels(faulty) and not find_parallels(mended)
    assert kept == sound and mended.voices[0] == soprano
    for before, after in zip(sound.voices, mended.voices, strict=True):
        assert [n for n in before if n.start >= 480] == [n for n in after if n.start >= 480]
