from tests.readers.samples import abc, saved

FIFTHS = abc("V:1\n[EG]2 [FA]2 | [DB]2 [Ec]2 |\nV:2\n[C,C]2 [D,A,]2 | [G,,G,]2 [C,G,]2 |")


def test_faults_are_listed_by_bar_beat_and_voices(fermata, tmp_path):
    status, said = fermata("check", saved(tmp_path, FIFTHS), "--errors-only")
    assert status == 0
    heading, sentence = said.splitlines()[1:]
    assert heading == "  error    bar 1, beat 3: parallel fifths in soprano and bass"
    assert all(note in sentence for note in ("G4", "A4", "C3", "D3"))
    assert [path.name for path in tmp_path.iterdir()] == ["tune"]


def test_faults_are_marked_on_the_score(fermata, tmp_path):
    fermata("check", saved(tmp_path, FIFTHS), "--mark")
    for suffix in ("svg", "musicxml"):
        assert "parallel fifths" in (tmp_path / "checked" / f"tune-marked.{suffix}").read_text()


def test_missing_voices_are_named(fermata, tmp_path):
    duet = abc("V:S\ne2 d2 | c4 |\nV:B\nC,2 G,2 | C,4 |")
    assert "it has no alto or tenor" in fermata("check", saved(tmp_path, duet))[1]


def test_a_lone_tune_is_sent_to_harmonize(fermata, tmp_path):
    status, said = fermata("check", saved(tmp_path, abc("C D E F")))
    assert status == 2
    assert "one voice only; `harmonize`" in said
