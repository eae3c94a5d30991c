import pytest

from generator.errors import UserError
from generator.readers.corpus import Corpus
from generator.site.articles import read_article, read_results

HEAD = "Title: Loss\nSummary: How low: it goes.\n\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "loss.md").write_bytes(text.encode(encoding))
    return read_article(
        tmp_path / "loss.md", {"run": {"loss": 0.4567, "name": "<b>"}}, Corpus((), {})
    )


def test_numbers_come_from_the_results(tmp_path):
    body = "## Low\n\n{{ results.run.loss | number }} or {{ results.run.loss | percent }}"
    article = read(tmp_path, HEAD + body + " by {{ results.run.name }}")
    assert article.head["summary"] == "How low: it goes."
    assert article.body == '<h2 id="low">Low</h2>\n<p>0.46 or 46% by &lt;b&gt;</p>'


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = HEAD + "One\n\n- two\n"
    assert read(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("No heading", "must begin with"), (HEAD + "{{ results.run.gone | number }}", "gone")],
)
def test_a_faulty_article_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=rf"loss\.md.*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize(("text", "cause"), [('{"format": 2}', "newer"), ('{"form', "damaged")])
def test_a_newer_or_damaged_result_is_refused(tmp_path, text, cause):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(UserError, match=rf"run\.json.*{cause}"):
        read_results(tmp_path)
