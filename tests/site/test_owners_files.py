import pytest

from generator.errors import UserError
from generator.site.articles import article_files
from generator.site.owners_files import (
    LARGEST_ARTICLE,
    read_owners_articles,
    static_files,
    warning_of_dead_links,
)
from generator.site.settings import SiteSettings
from tests.folders import written

BODY = "Wir üben am Dienstag – schön, daß ihr da seid.\n"


class NoJobs:
    def run(self, jobs, label):
        return []


def read(folder, data, name="choir.md"):
    written(folder, [(name, data.encode() if isinstance(data, str) else data)])
    return read_owners_articles(folder)[0]


def test_static_files_are_copied_but_nothing_private(tmp_path, caplog):
    public = [".nojekyll", ".well-known/security.txt", "CNAME", "photos/choir.jpg"]
    private = [".env", ".git/config", "photos/Thumbs.db", "CNAME~", "~$list.docx", "../secret"]
    folder = written(tmp_path / "static", [(name, name.encode()) for name in public + private])
    (folder / "outside").symlink_to(tmp_path / "secret")
    (folder / "loop").symlink_to(folder / "loop")
    assert list(static_files(folder)) == [(name, name.encode()) for name in public]
    assert "outside is left out" in caplog.text


@pytest.mark.parametrize(
    "head",
    [
        "Title: Our choir\n\n",
        "TITLE:Our choir  \n",
        "\n# Our *choir*\n",
        "Our choir\n=====\n\n",
        '---\ntitle: "Our choir"\ntags:\n  - one\n---\n',
        "Title: Our choir\n\n# Our choir #\n\n",
    ],
)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\n")],
)
def test_a_page_reads_the_same_however_it_is_headed_and_saved(tmp_path, head, encoding, newline):
    article = read(tmp_path, (head + BODY).replace("\n", newline).encode(encoding))
    assert (article.head["title"], article.body) == ("Our choir", f"<p>{BODY.strip()}</p>")


def test_a_page_is_no_template_and_its_head_stays_text(tmp_path):
    body = "{{ 7 * 7 }} {% raise %} {# kept #}\n\n## Sum {{ results }}\n"
    article = read(tmp_path, f"Title: <b>A</b> & B\n\n{body}", "our #1 choir.MD")
    pages = dict(article_files([article], SiteSettings(), NoJobs()))
    page = pages["articles/our #1 choir.html"].decode()
    assert "{{ 7 * 7 }} {% raise %} {# kept #}" in page and "Sum {{ results }}</h2>" in page
    assert "<h1>&lt;b&gt;A&lt;/b&gt; &amp; B</h1>" in page
    assert b'articles/our%20%231%20choir.html"' in pages["articles/index.html"]


def test_only_linked_files_come_along_and_links_lead_to_pages(tmp_path):
    others = ["pictures/a b.png", "c.jpg", "draft.txt", "../secret.txt", "z.md"]
    folder = written(tmp_path / "pages", [(name, b"x") for name in others])
    text = '![](pictures/a%20b.png) <img src="c.jpg"> [z](z.md#top) [up](../secret.txt)'
    article = read(folder, text + " [far](https://example.org/README.md)")
    assert article.head["title"] == "choir"
    assert set(article.files) == {"articles/pictures/a b.png", "articles/c.jpg"}
    assert 'href="z.html#top"' in article.body and "example.org/README.md" in article.body


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Order: first\n\nText", "whole number"),
        ("x" * (LARGEST_ARTICLE + 1), "is over"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + bytes(300) + b"\xff", "is not text"),
    ],
    ids=["order", "size", "picture"],
)
def test_a_faulty_page_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=rf"choir\.md.*{cause}"):
        read(tmp_path, text)


def test_links_reach_static_files_and_dead_ones_are_named(tmp_path, caplog):
    text = (
        "[a](../static/Sunday sheet.pdf#page=2) [b](missing.pdf) [c](../quiz/) [d](#top) "
        "[e](https://example.org/x) <choir@example.org> [f](choir.md) [g](../static/.env)"
    )
    static = written(tmp_path / "static", [("Sunday sheet.pdf", b"x"), (".env", b"x")])
    folder = written(tmp_path / "articles", [("choir.md", text.encode())])
    (article,) = read_owners_articles(folder, static)
    assert 'href="../Sunday%20sheet.pdf#page=2"' in article.body
    site = [*static_files(static), ("quiz/index.html", b""), (article.page, b"")]
    assert list(warning_of_dead_links(site, [article])) == site
    assert [record.args[1] for record in caplog.records] == ["missing.pdf", "../static/.env"]
