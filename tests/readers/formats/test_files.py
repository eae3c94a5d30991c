import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.errors import UserError
from generator.readers.formats.files import melody_files
from generator.readers.melody import list_tunes, read_choir, read_melody
from generator.readers.source import LARGEST_FILE, Source
from tests.readers import samples
from tests.readers.samples import HYMNAL, WALTZ, abc, midi, read, saved, timed

TEXTS = {
    "abc": abc("|: G A {c}B (3c/d/c/ | [1 d2- d>z :|2 [Gg]4 |]\nw: a-b c").replace("Air", "Grüße"),
    "kern": samples.kern(
        "!!!OTL: Grüße", "**kern  **text", "*M2/4  *", "2g  la", "=  =", "2a  .", "*-  *-"
    ),
    "musicxml": HYMNAL.replace("Air", "Grüße"),
    "mei": samples.mei(samples.mei_measure('<note pname="g" oct="4" dur="1"/>')).replace(
        "Air", "Grüße"
    ),
}
DECLARATION = '<?xml version="1.0" encoding="windows-1252"?>'
SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: (DECLARATION * (text[0] == "<") + text.split("?>")[-1]).encode(
        "cp1252"
    ),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a stray control character": lambda text: (
        text.replace("Grüße", "Grüße\a") if text[0] != "<" else text
    ).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", " \n\n")).encode(),
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", TEXTS)
def test_the_way_of_saving_makes_no_difference(tmp_path, kind, saving):
    piece = read(tmp_path, SAVINGS[saving](TEXTS[kind]))
    assert piece == read(tmp_path, TEXTS[kind])
    assert piece.title == "Grüße"


def test_letter_case_where_it_means_nothing(tmp_path):
    typed = "x:1\nt:Air\nm:c\nl:1/4\nk:g MAJOR\nG B F G|\n"
    assert read(tmp_path, typed) == read(tmp_path, abc("G B F G|", "G"))
    assert read(tmp_path, TEXTS["kern"].replace("**kern", "**KERN")) == read(
        tmp_path, TEXTS["kern"]
    )
    for name in ("A.ABC", "b.Mid", "notes.txt", ".hidden.abc"):
        saved(tmp_path, "", name)
    assert [path.name for path in melody_files(tmp_path)] == ["A.ABC", "b.Mid"]


def test_an_mxl_is_opened_by_its_container(tmp_path):
    container = '<container><rootfiles><rootfile full-path="a/b.xml"/></rootfiles></container>'
    packed = zipped({"decoy.xml": "<x/>", "META-INF/container.xml": container, "a/b.xml": HYMNAL})
    assert read(tmp_path, packed) == read(tmp_path, HYMNAL)
    unescaped = {"META-INF/container.xml": container.replace("b.", "b&c."), "a/b&c.xml": HYMNAL}
    assert read(tmp_path, zipped(unescaped)) == read(tmp_path, HYMNAL)


BAD = {
    "it is empty": lambda: b" \n",
    "not music": lambda: b"Dear\n\x00\xff\x81",
    "a PDF or a picture": lambda: b"%PDF-1.7\n\x00\xff\x81",
    "a recording": lambda: b"ID3\x04\x00",
    "rich text": lambda: "{\\rtf1\\ansi " + abc("C4|").replace("\n", "\\\n") + "}",
    "ABC with no header": lambda: "C D E F | G2 G2 |",
    "neither MusicXML nor MEI": lambda: "<html></html>",
    "XML is damaged or cut short": lambda: HYMNAL[:400],
    "MIDI data is damaged or cut short": lambda: midi(timed(*WALTZ))[:-20],
    "zip archive is damaged": lambda: zipped({"a.xml": HYMNAL})[:-30],
    "no MusicXML in it": lambda: zipped({"word/document.txt": "Dear"}),
    "unzips to over the limit": lambda: zipped({"a.xml": b" " * (LARGEST_FILE + 1)}),
    "not compressed as an .mxl": lambda: zipped({"a.xml": HYMNAL}, zipfile.ZIP_BZIP2),
    "over the limit of 2 MB": lambda: abc("C4|\n" * 600_000),
    "defines entities": lambda: '<!DOCTYPE a [<!ENTITY b "c">]><score-partwise/>',
    "only rests": lambda: abc("z4 | z4 |"),
    "or drums": lambda: midi(timed(*WALTZ), channels=[9]),
    "over the limit of 4,000": lambda: abc("C4|\n" * 1001),
    "bar 2 has a note that cannot be sung": lambda: abc("C4 | c'''''4"),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_names_the_file_the_cause_and_a_remedy(tmp_path, cause):
    with pytest.raises(UserError, match=f"tune: .*{cause}.*; "):
        read(tmp_path, BAD[cause]())


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent.abc", tmp_path):
        with pytest.raises(UserError, match="cannot be opened"):
            read_melody(path)


def test_bytes_are_read_as_their_file_is(tmp_path):
    path = saved(tmp_path, HYMNAL)
    for reader in (read_melody, read_choir):
        assert reader(path.read_bytes()) == reader(path) == reader(str(path))
    assert read_melody(path).parts == (("1", "Upper"), ("2", "Lower"))
    assert read_melody(Source.of(b"K:C\nC4|", "in/my_air.abc")).piece.title == "my air"
    with pytest.raises(UserError, match=r"^in/air\.abc: it is empty"):
        read_melody(Source.of(b"", "in/air.abc"))
    with pytest.raises(UserError, match=r"^the file: it is over the limit"):
        read_melody(b"<" * (LARGEST_FILE + 1))


def test_every_listed_tune_can_be_read_by_its_number():
    book = "".join(
        f"X:{n}\nT:{step}\nK:C\n{step}8|\n\n" for n, step in zip("2277", "CDEF", strict=True)
    )
    for text, titles in (
        (book + "X:1\nT:G\nK:C\nG8|", "CDEFG"),
        (TEXTS["kern"] * 2, ["Grüße"] * 2),
    ):
        tunes = list_tunes(text.encode())
        assert [tune.title for tune in tunes] == list(titles)
        read = [read_melody(text.encode(), tune=tune.number).piece.title for tune in tunes]
        assert read == list(titles)
    assert len(list_tunes(midi(timed(*WALTZ)))) == 1


SOUND = [text.encode() for text in TEXTS.values()] + [midi(timed(*WALTZ))]
SLIPS = st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from([*b"0 9-/|:*=.r<\n\x00\xff"]))


@settings(max_examples=250)
@given(
    st.sampled_from(SOUND), st.lists(SLIPS, max_size=3), st.sampled_from([read_melody, read_choir])
)
def test_a_damaged_file_gives_a_whole_piece_or_a_message(tmp_path_factory, data, slips, reader):
    for place, length, byte in slips:
        at = int(place * len(data))
        data = data[:at] + bytes([byte]) + data[at + length :]
    try:
        piece = reader(saved(tmp_path_factory.getbasetemp(), data, "damaged")).piece
    except UserError:
        return
    assert [bar.start for bar in piece.bars] == [0, *(bar.end for bar in piece.bars[:-1])]
    for voice in piece.voices:
        edges = [0, *(tick for note in voice for tick in (note.start, note.end)), piece.length]
        assert edges == sorted(edges)
