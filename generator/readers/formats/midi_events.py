"""What the events of a MIDI file say, gathered by kind."""

import io
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

import mido
import numpy as np

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.readers.page_text import PageText
from generator.readers.text import encoding_of, plain_text
from generator.readers.values import written_metre

DRUMS = 9
_BYTES = "latin-1"  # MIDI names no encoding, so mido gives each byte of a text as a character
_ENCODINGS = ("utf-8", "cp1252", "cp1251", "koi8-r", "cp932")
# chardet rules Shift-JIS out for 16 bytes or more of plain hiragana, as children's songs are
# written, so it is shown the text up to the 14th byte that is not ASCII.
_SAMPLE = re.compile(rb"(?:[\0-\x7f]*+[\x80-\xff]){0,14}[\0-\x7f]*")
# A key signature of more than seven sharps or flats, or of no known mode, which mido rejects.
_BAD_KEY = re.compile(rb"\xff\x59\x02(?![\x00-\x07\xf9-\xff][\x00\x01])")
_SEQUENCER_DATA = b"\xff\x7f\x02"


@dataclass
class Contents:
    """Times are in the file's quarters. A note is a row of start, end, pitch and velocity."""

    encoding: str
    text: PageText = field(default_factory=PageText)
    is_karaoke: bool = False
    channels: dict[tuple[int, int], list[list[float]]] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    words: dict[int, list[tuple[float, str]]] = field(default_factory=dict)
    tempi: dict[float, float] = field(default_factory=dict)
    metres: dict[float, Metre] = field(default_factory=dict)
    keys: dict[float, Key] = field(default_factory=dict)

    def read_track(self, number: int, track: mido.MidiTrack, quarter: int) -> None:
        sounding: dict[tuple[int, int], deque[list[float]]] = defaultdict(deque)
        ticks = 0
        for event in track:
            ticks += event.time
            now = ticks / quarter
            if event.type == "note_on" and event.velocity and event.channel != DRUMS:
                note = [now, now + 1, event.note, event.velocity]  # a beat, if never released
                self.channels.setdefault((number, event.channel), []).append(note)
                sounding[event.channel, event.note].append(note)
            elif event.type == "note_on" and event.velocity:
                self.text.omit("the drums")
            elif event.type in ("note_on", "note_off") and sounding[event.channel, event.note]:
                sounding[event.channel, event.note].popleft()[1] = now
            elif event.type == "track_name":
                self.names.setdefault(number, plain_text(self._decoded(event.name)))
            elif event.type == "text" and event.text.startswith("@"):
                self._read_karaoke_header(self._decoded(event.text))
            elif event.type == "lyrics" or (event.type == "text" and self.is_karaoke):
                self.words.setdefault(number, []).append((now, self._decoded(event.text)))
            elif event.type == "copyright":
                self.text.add_credits(self._decoded(event.text), "rights")
            elif event.type in ("text", "marker") and event.text.strip():
                if not self.text.add_credits(self._decoded(event.text), None):
                    self.text.omit("text events and markers")
            elif event.type == "set_tempo" and event.tempo:
                self.tempi[now] = event.tempo / 1e6
            elif event.type == "key_signature":
                self.keys[now] = Key.parse(event.key)
            elif event.type == "time_signature":
                self._declare(now, written_metre(str(event.numerator), str(event.denominator)))

    def _decoded(self, text: str) -> str:
        return text.encode(_BYTES).decode(self.encoding, "replace")

    def _read_karaoke_header(self, text: str) -> None:
        """A .kar file announces itself with @K, and then has its words in plain text events."""
        self.is_karaoke |= text.startswith("@K")
        if text.startswith("@T") and self.text.title:  # the lines after the title name its makers
            self.text.add_credits(text[2:], "source")
        elif text.startswith("@T"):
            self.text.add_title(text[2:])

    def _declare(self, now: float, metre: Metre | None) -> None:
        if metre:
            self.metres[now] = metre

    def seconds(self, times: np.ndarray) -> np.ndarray:
        changes = sorted(({0.0: 0.5} | self.tempi).items())
        starts, lengths = np.array(changes).T
        passed = np.cumsum([0, *(np.diff(starts) * lengths[:-1])])
        index = np.searchsorted(starts, times, side="right") - 1
        return passed[index] + (times - starts[index]) * lengths[index]


def read_events(data: bytes) -> Contents:
    try:
        file = mido.MidiFile(file=io.BytesIO(_BAD_KEY.sub(_SEQUENCER_DATA, data)), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise UserError("its MIDI data is damaged or cut short; export it again") from error
    quarter = file.ticks_per_beat
    if quarter < 0:  # frames a second and ticks a frame; a quarter then stands for half a second
        quarter = -(quarter >> 8) * (quarter & 0xFF) // 2
    texts = (vars(e).get("text") or vars(e).get("name") for track in file.tracks for e in track)
    words = re.sub(r"[\0-\x1f]", "", "".join(filter(None, texts))).encode(_BYTES)
    sample = _SAMPLE.match(words)
    contents = Contents(encoding_of(words, _ENCODINGS, sample.end() if sample else None))
    for number, track in enumerate(file.tracks):
        contents.read_track(number, track, max(quarter, 1))
    return contents
