"""Small music files, written in a few characters each."""

import io
import re
from pathlib import Path

import mido

from generator.readers.melody import read_melody

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "evening.abc"


def saved(folder, content, name="tune"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(folder, content, **options):
    return read_melody(saved(folder, content), **options).piece


def written(piece, voice=0):
    """A voice as "C4:24 r:12 D4:12", in ticks."""
    words, reached = [], 0
    for note in piece.voices[voice]:
        words += [f"r:{note.start - reached}"] * (note.start > reached)
        words.append(f"{note.name}:{note.duration}".replace("♯", "#").replace("♭", "b"))
        reached = note.end
    return " ".join(words)


def abc(body, key="C", metre="4/4", unit="1/4"):
    return f"X:1\nT:Air\nM:{metre}\nL:{unit}\nK:{key}\n{body}\n"


def xml_notes(text, extra=""):
    """ "C4:2 +E4:2 r:1 <2" is a chord, a rest and a backup, in quarters."""
    parts = []
    for word in text.split():
        if word[0] == "<":
            parts.append(f"<backup><duration>{word[1:]}</duration></backup>")
            continue
        chord, step, sign, octave, length = re.fullmatch(
            r"(\+?)([A-Gr])([#b]?)(\d?):([\d.]+)", word
        ).groups()
        alter = {"#": 1, "b": -1, "": 0}[sign]
        pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
        head = "<chord/>" * bool(chord) + ("<rest/>" if step == "r" else pitch)
        parts.append(f"<note>{head}<duration>{length}</duration>{extra}</note>")
    return "".join(parts)


def musicxml(parts, attributes="<time><beats>4</beats><beat-type>4</beat-type></time>"):
    """`parts` maps names to lists of measures' contents."""
    names = "".join(
        f'<score-part id="P{i}"><part-name>{name}</part-name></score-part>'
        for i, name in enumerate(parts)
    )
    opening = f"<attributes><divisions>1</divisions>{attributes}</attributes>"
    bodies = "".join(
        f'<part id="P{i}">'
        + "".join(
            f'<measure number="{n}">{opening * (n == 1)}{content}</measure>'
            for n, content in enumerate(measures, 1)
        )
        + "</part>"
        for i, measures in enumerate(parts.values())
    )
    return (
        '<?xml version="1.0"?>\n<score-partwise><work><work-title>Air</work-title></work>\n'
        f"<part-list>{names}</part-list>\n{bodies}\n</score-partwise>\n"
    )


def solo(*measures, **options):
    return musicxml({"Voice": measures}, **options)


def kern(*rows):
    return "\n".join(row.replace("  ", "\t") for row in rows) + "\n"


def mei(section, definition='meter.count="4" meter.unit="4"', staves='<staffDef n="1"/>'):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei">\n<meiHead><fileDesc><titleStmt>'
        "<title>Air</title></titleStmt></fileDesc></meiHead>\n<music><body><mdiv><score>"
        f"<scoreDef {definition}><staffGrp>{staves}</staffGrp></scoreDef>\n"
        f"<section>{section}</section></score></mdiv></body></music></mei>\n"
    )


def mei_measure(layer, attributes="", controls=""):
    return f'<measure {attributes}><staff n="1"><layer>{layer}</layer></staff>{controls}</measure>'


def mei_layers(*layers):
    """A score of one measure on one staff."""
    return mei(mei_measure("</layer><layer>".join(layers)))


def mei_notes(text, attributes=""):
    """ "c4:2 d4:4" is a half note and a quarter."""
    return "".join(
        f'<note pname="{word[0]}" oct="{word[1]}" dur="{word[3:]}" {attributes}/>'
        for word in text.split()
    )


def timed(pitches, lengths, start=0.0, gate=1.0):
    """Rows of start, length and pitch, in quarters; a pitch of 0 is a rest."""
    rows = []
    for pitch, length in zip(pitches, lengths, strict=True):
        rows += [(start, length * gate, pitch)] * bool(pitch)
        start += length
    return rows


def midi(*tracks, meta=(), channels=None, names=None, loud=()):
    """`meta` holds (quarters, message) for the first track, and `loud` the accented onsets."""
    file = mido.MidiFile(ticks_per_beat=480)
    for number, rows in enumerate(tracks):
        channel = channels[number] if channels else number
        events = list(meta) if number == 0 else []
        if names:
            events.append((0, mido.MetaMessage("track_name", name=names[number])))
        events += [(s + n, mido.Message("note_off", note=p, channel=channel)) for s, n, p in rows]
        events += [
            (s, mido.Message("note_on", note=p, channel=channel, velocity=64 + 32 * (s in loud)))
            for s, _, p in rows
        ]
        track, now = file.add_track(), 0
        for at, message in sorted(events, key=lambda event: round(event[0] * 480)):
            track.append(message.copy(time=round(at * 480) - now))
            now = round(at * 480)
    data = io.BytesIO()
    file.save(file=data)
    return data.getvalue()


def time_signature(count, unit, at=0):
    return at, mido.MetaMessage("time_signature", numerator=count, denominator=unit)


WALTZ = (
    [62, 67, 69, 71, 72, 71, 69, 71, 67, 64, 62, 62, 67, 69, 71, 72, 74, 76, 74, 72, 69, 67],
    [1, 2, 1, 2, 1, 2, 1, 2, 1, 3, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1, 1, 3],
)
HYMNAL = musicxml(
    {
        "Upper": [
            xml_notes("E4:2 G4:2 <4", "<voice>1</voice>")
            + xml_notes("C4:1 D4:1 E4:1 D4:1", "<voice>2</voice>"),
            xml_notes("r:1 A4:1 G4:2 <4", "<voice>1</voice>")
            + xml_notes("F4:2 E4:2", "<voice>2</voice>"),
        ],
        "Lower": [xml_notes("C3:2 +G3:2 C3:2"), xml_notes("F3:2 +C4:2 C3:2 +C4:2")],
    }
)
