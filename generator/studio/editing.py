"""Making a setting and changing it: other versions, a chord at a beat, a note moved by hand."""

import re
from dataclasses import replace

from generator.errors import UserError
from generator.harmonize.chords import chord_entries, unmet_chords
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.settings import composer_for, make_settings
from generator.harmonize.tasks import PreparedTask, for_redoing
from generator.music.chords import label_kind
from generator.music.key import alteration, spelling_of
from generator.music.piece import VOICES, Note, Piece
from generator.readers.finishing import PIANO
from generator.readers.melody import Reading
from generator.readers.values import spelled_pitch
from generator.studio.opening import choose
from generator.studio.work import Setting, Work

VERSIONS = 3
_STEPS = "CDEFGAB"


def _setting_of(work: Work) -> Setting:
    if not work.setting:
        raise UserError("there is no setting yet; press Harmonize first")
    return work.setting


def _finished(setting: Setting, prepared: PreparedTask, piece: Piece) -> Setting:
    """Give a setting the notes of `piece`, and say which asked chords they miss."""
    notes = replace(piece, chord_labels=setting.piece.chord_labels)
    return replace(setting, piece=notes, remarks=tuple(unmet_chords(prepared.task, piece)))


def _redone(work: Work, passage: str, count: int, seed: str) -> list[Work]:
    """Write a passage anew, as `harmonize --redo` does, but for the kept notes."""
    setting, choices = _setting_of(work), work.choices
    options = HarmonizeOptions(
        voice=VOICES[setting.tune], style=choices.style, chords=choices.chords, redo=passage
    )
    prepared = for_redoing(Reading(setting.piece, "", ()), options, setting.kept)
    pieces, _ = make_settings(composer_for(choices.style), prepared, seed, count, similar=True)
    return [
        replace(work, setting=_finished(replace(setting, chords=choices.chords), prepared, piece))
        for piece in pieces
    ]


def harmonize(work: Work) -> Work:
    """Set the tune as the command does. Kept notes stay, unless the voices are to change."""
    choices, earlier, prepared = work.choices, work.setting, work.prepared
    given = prepared.task.given.voices
    tune = next(voice for voice, notes in enumerate(given) if notes)
    if earlier and earlier.kept:
        piece = earlier.piece
        if tune != earlier.tune or (choices.choir or piece.choir) != piece.choir:
            raise UserError("the kept notes belong to other voices than these; release them first")
        whole = f"{piece.bar_numbers[0]}-{piece.bar_numbers[-1]}"
        return _redone(work, whole, 1, choices.seed)[0]
    (piece,), _ = make_settings(composer_for(choices.style), prepared, choices.seed, 1)
    own = replace(work, choices=replace(choices, chords="")).prepared.labels
    kept = {(v, note.start) for v, notes in enumerate(given) if v != tune for note in notes}
    setting = Setting(replace(piece, chord_labels=own), tune, True, choices.chords, frozenset(kept))
    return replace(work, setting=_finished(setting, prepared, piece))


def another(work: Work) -> Work:
    """Set the tune again, under the next seed."""
    stem, number = re.findall(r"^(.*?)(\d{0,9})$", work.choices.seed)[0]
    seed = f"{stem}{int(number or 0) + 1}"
    return harmonize(replace(work, choices=replace(work.choices, seed=seed)))


def versions(work: Work, first: int, last: int, attempt: int = 0) -> list[Work]:
    """Make other versions of some bars. Each further `attempt` draws new ones."""
    seed = work.choices.seed + (f"/{attempt}" if attempt else "")
    return _redone(work, f"{first}-{last}", VERSIONS, seed)


def place_text(piece: Piece, tick: int) -> str:
    bar, beat = piece.place(tick)
    return f"{bar}:{round(beat, 4):g}"


def _passage_round(piece: Piece, tick: int) -> str:
    """Name the beats from the one before a tick to the one after, widened to whole notes."""
    beat = piece.bars[piece.bar_index(tick)].beat
    held = [note for voice in range(len(VOICES)) if (note := piece.note_at(voice, tick))]
    start = max(0, min([tick - beat, *(note.start for note in held)]))
    end = min(piece.length - 1, max([tick + beat, *(note.end - 1 for note in held)]))
    (first, beat_in), (last, beat_out) = piece.place(start), piece.place(end)
    opening = f"{first}:{int(beat_in)}" if start >= piece.bars[0].end else str(first)
    return f"{opening}-{last}:{int(beat_out)}"


def _chord_name(typed: str) -> str:
    name = "".join(typed.split())
    try:
        if name:
            label_kind(name)
    except ValueError:
        raise UserError(
            f"“{typed.strip()}” is not a chord name. "
            "Type a symbol such as C, Am or G7, or a numeral such as IV or V65."
        ) from None
    return name


def ask_chord(work: Work, tick: int, chord: str) -> Work:
    """Ask for a chord from a tick, and rewrite the notes round it. No chord withdraws the wish."""
    piece = work.setting.piece if work.setting else work.prepared.task.given
    place, chord = place_text(piece, tick), _chord_name(chord)
    same_place = (f"{place}=", f"{place.removesuffix(':1')}=")
    entries = [one for one in chord_entries(work.choices.chords) if not one.startswith(same_place)]
    work = choose(work, {"chords": " ".join([*entries, *[f"{place}={chord}"] * bool(chord)])})
    if not work.setting:
        return work
    if not chord:
        return replace(work, setting=replace(work.setting, chords=work.choices.chords))
    return _redone(work, _passage_round(piece, tick), 1, work.choices.seed)[0]


def _moved(note: Note, steps: int, semitones: int, signature: int) -> Note:
    """Move a note along the staff, to a note of the signature, and then raise or lower it."""
    octave, step = divmod(7 * note.octave + _STEPS.index(note.step) + steps, 7)
    spelling = note.spelling
    if steps % 7:
        spelling = (spelling_of(_STEPS[step]) - signature + 1) % 7 + signature - 1
    spelling += 7 * semitones
    pitch, _ = spelled_pitch(_STEPS[step], alteration(spelling), octave)
    if pitch not in PIANO or abs(alteration(spelling)) > 2:
        raise UserError(f"{note.name} can be moved no further that way")
    return replace(note, pitch=pitch, spelling=spelling)


def move_note(work: Work, voice: int, tick: int, steps: int = 0, semitones: int = 0) -> Work:
    """Move the note that a voice sings at a tick, and keep it from then on."""
    setting = _setting_of(work)
    piece, note = setting.piece, setting.piece.note_at(voice, tick)
    if note is None:
        return work
    moved = _moved(note, steps, semitones, piece.bars[piece.bar_index(note.start)].signature)
    voices = tuple(
        tuple(moved if other == note else other for other in notes) if number == voice else notes
        for number, notes in enumerate(piece.voices)
    )
    kept = setting.kept | {(voice, note.start)}
    return replace(work, setting=replace(setting, piece=replace(piece, voices=voices), kept=kept))


def toggle_kept(work: Work, voice: int, tick: int) -> Work:
    setting = _setting_of(work)
    note = setting.piece.note_at(voice, tick)
    toggled = {(voice, note.start)} if note else set()
    return replace(work, setting=replace(setting, kept=setting.kept ^ toggled))


def release_kept(work: Work) -> Work:
    return replace(work, setting=replace(_setting_of(work), kept=frozenset()))


def toggle_phrase_end(work: Work, tick: int) -> Work:
    """End a phrase on the tune's note at a tick, or no longer do so."""
    piece = work.reading.piece
    note = piece.note_at(0, tick)
    starts = {end.start for end in piece.phrase_ends} ^ ({note.start} if note else set())
    places = ", ".join(place_text(piece, start) for start in sorted(starts))
    return choose(work, {"fermatas": places or "none"})
