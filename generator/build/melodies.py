"""The owner's own tunes. The archive keeps their settings, and the folder decides what is shown.

A tune is known by its notes and chord symbols. Its title, words and credits are read from its file
at every build and never archived, so a correction keeps the address and a deletion leaves no text.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.build.archive import Archive
from generator.build.options import today
from generator.compose.batches import LEAST_FAULTY, Batch, Slot, fill_batch
from generator.compose.models import model_for
from generator.files import FILE_MANAGER_FILES
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.tasks import PreparedTask, prepare
from generator.harmonize.underlay import copy_words, underlay
from generator.jobs.executor import CachedExecutor, failure_of, progress
from generator.jobs.fingerprints import digest
from generator.music.entry import Entry
from generator.music.piece import SOPRANO, Note, Piece
from generator.readers.formats.files import melody_files
from generator.readers.melody import list_tunes


class _FolderTune(NamedTuple):
    """`label` names the file, and the tune if the file has several."""

    label: str
    prepared: PreparedTask

    @property
    def given(self) -> Piece:
        return self.prepared.task.given

    @property
    def seed(self) -> str:
        """What the tune is archived under, however often its file is saved or renamed."""
        chords = self.given.chord_labels
        return f"melody-{self.given.id}" + (f"-{digest(chords)[:8]}" if chords else "")

    @property
    def batch(self) -> Batch:
        slot = Slot(1, self.prepared.made, task=self.prepared.task)
        return Batch("harmonization", model_for("harmonization").name, self.seed, (slot,))


def _prepare(tune: tuple[Path, str | None]) -> PreparedTask:
    return prepare(tune[0], HarmonizeOptions(tune=tune[1]))


def _sound(note: Note) -> tuple[int, int, int]:
    return note.start, note.duration, note.pitch


def _soprano(piece: Piece) -> tuple[tuple[int, int, int], ...]:
    return tuple(map(_sound, piece.voices[SOPRANO]))


def _notes_only(piece: Piece) -> Piece:
    def bare(note: Note) -> Note:
        return replace(note, lyrics=(), graces=tuple(map(bare, note.graces)))

    voices = tuple(tuple(map(bare, voice)) for voice in piece.voices)
    piece = replace(piece, dynamics=(), staff_texts=(), double_bars=())
    return replace(piece, voices=voices, title="", credits=(), verses=())


def _as_in_file(setting: Piece, prepared: PreparedTask) -> Piece:
    """Give an archived setting the text and marks that its file has now. The id stays the same."""
    given, voices = prepared.task.given, []
    for own, archived in zip(given.voices, _notes_only(setting).voices, strict=True):
        in_file = {_sound(note): note for note in own}
        voices.append(tuple(in_file.get(_sound(note), note) for note in archived))
    piece = replace(given, voices=tuple(voices), chord_labels=prepared.labels)
    if piece.id != setting.id:  # its fermatas or repeats were read otherwise when it was set
        piece = replace(
            piece, bars=setting.bars, phrase_ends=setting.phrase_ends, repeats=setting.repeats
        )
    sung = tuple(new if own else () for own, new in zip(given.voices, voices, strict=True))
    return copy_words(replace(given, voices=sung), piece)


class MelodiesFolder:
    """Every tune of a folder. One that cannot be read or set is named in `warnings`."""

    def __init__(self, folder: Path | None, executor: CachedExecutor) -> None:
        self.warnings: list[str] = []
        self.failed = False  # whether a tune that was read could not be set
        self._executor = executor
        self._tunes: dict[str, _FolderTune] = {}  # by seed
        self._labels: dict[str, str] = {}  # by the id of the setting
        if folder and folder.is_dir():
            self._read(folder)

    def _pass_over(self, label: str, reason: str) -> None:
        self.warnings.append(f"{label} was passed over: {reason}")

    def _read(self, folder: Path) -> None:
        def name(path: Path) -> str:
            return f"{folder.name}/{path.name}"

        files = melody_files(folder)
        for path in sorted(set(folder.iterdir()).difference(files)):
            if not (path.name.startswith(".") or path.name in FILE_MANAGER_FILES):
                kinds = "MusicXML, MIDI, ABC, kern and MEI files directly in the folder"
                self._pass_over(name(path), f"only {kinds} are read")
        wanted: list[tuple[str, tuple[Path, str | None]]] = []
        for path, call in zip(files, self._executor.submit_each(list_tunes, files), strict=True):
            if reason := failure_of(call):
                self._pass_over(name(path), reason.removeprefix(f"{path}: "))
            elif len(tunes := call.result()) > 1:
                wanted += [(f"{name(path)}, tune {t.number}", (path, t.number)) for t in tunes]
            else:
                wanted.append((name(path), (path, None)))
        calls = self._executor.submit_each(_prepare, [tune for _, tune in wanted])
        for (label, (path, _)), reading in zip(wanted, calls, strict=True):
            if reason := failure_of(reading):
                self._pass_over(label, reason.removeprefix(f"{path}: "))
                continue
            tune = _FolderTune(label, reading.result())
            if (first := self._tunes.setdefault(tune.seed, tune)) is not tune:
                self._pass_over(label, f"it has the same notes as {first.label}")

    def _settings(self, archive: Archive) -> dict[str, Entry]:
        """Find the archived setting of each tune that has one, by the tune's seed."""
        by_seed: dict[str, Entry] = {}
        by_notes: dict[object, Entry] = {}
        for night in archive.nights:
            if all(piece.is_users_tune for piece in night.provenance):
                for entry in night.entries:
                    by_seed.setdefault(entry.seed, entry)
                    # The first release read other fermatas and no chords, so its seeds may differ.
                    if night.version == 1:
                        by_notes[_soprano(entry.piece)] = entry
        found = {
            seed: by_seed.get(seed) or by_notes.get(_soprano(tune.given))
            for seed, tune in self._tunes.items()
        }
        return {seed: entry for seed, entry in found.items() if entry}

    def harmonize_new(self, archive: Archive, models: Path) -> None:
        """Archive a setting of each tune that has none."""
        settings = self._settings(archive)
        new = [tune for seed, tune in self._tunes.items() if seed not in settings]
        batches, cache = [tune.batch for tune in new], self._executor.cache.root
        calls = self._executor.submit_each(fill_batch, batches, models, cache)
        with progress("your tunes", len(new)) as bar:
            for tune, call in zip(new, calls, strict=True):
                if reason := failure_of(call):
                    self._pass_over(tune.label, reason)
                    self.failed = True
                else:
                    [entry] = call.result()
                    piece = _notes_only(underlay(tune.prepared.task, entry.piece))
                    entry = replace(entry, piece=piece, night=today())
                    archive.add(entry.seed, entry.night, [entry])
                bar.update()

    def apply_to(self, archive: Archive) -> list[Entry]:
        """List the archive's pieces, each of the owner's tunes as in the folder or not at all."""
        current, withdrawn = {}, archive.withdrawn
        for seed, setting in self._settings(archive).items():
            tune = self._tunes[seed]
            if setting.id in withdrawn:
                self._pass_over(tune.label, "its setting has been withdrawn")
            elif setting.id in current:
                self._pass_over(tune.label, f"it has the same notes as {self._labels[setting.id]}")
            else:
                piece = _as_in_file(setting.piece, tune.prepared)
                # A setting from the first release did not follow the file's chords.
                follows_chords = setting.seed == seed
                current[setting.id] = piece if follows_chords else replace(piece, chord_labels=())
                self._labels[setting.id] = tune.label
                if setting.selection == LEAST_FAULTY:
                    self.warnings.append(
                        f"{tune.label} has the best setting that was found, but it breaks a "
                        "per-piece rule; its page lists the faults"
                    )
        return [
            replace(entry, piece=current[entry.id]) if entry.is_users_tune else entry
            for entry in archive.entries()
            if not entry.is_users_tune or entry.id in current
        ]

    def label(self, piece_id: str) -> str:
        """Name a piece for a warning: by its file if it has one."""
        return self._labels.get(piece_id, f"piece {piece_id}")
