"""The articles. Fermata's own take every number, plot and example from experiments' results."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from markdown import Extension, markdown
from markupsafe import Markup

from generator.errors import UserError
from generator.evaluation.experiments.runner import FORMAT as RESULTS_FORMAT
from generator.jobs.job import Job, JobRunner
from generator.music.codec import piece_from_json
from generator.music.piece import Piece
from generator.paths import TEMPLATES
from generator.readers.corpus import Corpus
from generator.site import plots
from generator.site.pages import File, environment, macros, page
from generator.site.piece_files import product_files
from generator.site.products import playable_score
from generator.site.settings import SiteSettings

_EXTENSIONS = ["fenced_code", "footnotes", "smarty", "tables", "toc"]
_BARE_TABLE = re.compile(r"^<table>.*?</table>", re.DOTALL | re.MULTILINE)
_PLOTS = (plots.bars, plots.heat_map, plots.histogram, plots.line, plots.scatter, plots.table)


@dataclass
class Article:
    """A page under articles/.

    `head` holds the title, summary and order, and perhaps a script and a style. `examples` are
    the pieces that it plays, and `files` the pictures and the like that it refers to. `links` gives
    the path in the site that each relative address of an owner's page leads to.
    """

    page: str
    head: dict[str, str]
    body: Markup = field(default_factory=Markup)
    examples: dict[str, Piece] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)


def to_html(text: str, *extensions: str | Extension) -> Markup:
    """Convert Markdown. Its tables, which are the bare ones, scroll on a phone like the others."""
    html = markdown(text, extensions=[*_EXTENSIONS, *extensions])
    return Markup(_BARE_TABLE.sub(r'<div class="scroll" tabindex="0">\g<0></div>', html))


def _read_result(path: Path) -> dict[str, Any]:
    try:
        result = json.loads(path.read_bytes())
    except ValueError:
        raise UserError(f"{path} is damaged; restore it, or run its experiment again") from None
    if result.get("format", RESULTS_FORMAT) > RESULTS_FORMAT:
        raise UserError(f"{path} is from a newer Fermata; upgrade to read it")
    return result


def read_results(folder: Path) -> dict[str, Any]:
    return {path.stem: _read_result(path) for path in folder.glob("*.json")}


def read_article(path: Path, results: Mapping[str, Any], corpus: Corpus) -> Article:
    """Fill in one of Fermata's own articles, which is a Jinja template, and convert it."""
    text = path.read_text(encoding="utf-8-sig")
    lines = list(takewhile(str.strip, text.splitlines()))
    pairs = (line.partition(":") for line in lines)
    head = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if not {"title", "summary"} <= head.keys() or not head.setdefault("order", "50").isdecimal():
        raise UserError(f"{path} must begin with the lines 'Title: …', 'Summary: …', 'Order: 50'")
    article = Article(f"articles/{path.stem}.html", head)

    def playable(piece: dict[str, Any] | str, caption: str, id: str = "") -> Markup:
        """Show a score that plays: a piece in the codec's form, or one of Bach's by name."""
        example = corpus.named(piece).piece if isinstance(piece, str) else piece_from_json(piece)
        article.examples[example.id] = example
        return macros("article_parts.html").playable(f"examples/{example.id}", caption, id)

    tools: dict[str, Any] = {plot.__name__: plot for plot in _PLOTS}
    tools |= {"playable": playable, "data": macros("article_parts.html").data}
    tools |= {"zip": zip, "enumerate": enumerate}
    try:
        template = environment().from_string("\n".join(text.splitlines()[len(lines) :]))
        filled = template.render(results=results, root="../", **tools)
    except TemplateError as error:
        raise UserError(
            f"{path}: {error}; mend the article, or run the experiment that it quotes"
        ) from None
    article.body = to_html(filled, "attr_list")
    return article


def read_articles(corpus: Corpus, templates: Path = TEMPLATES) -> list[Article]:
    results = read_results(templates / "experiments")
    return [read_article(path, results, corpus) for path in sorted(templates.glob("articles/*.md"))]


def example_jobs(articles: Sequence[Article], settings: SiteSettings) -> dict[str, Job]:
    examples = (example for article in articles for example in article.examples.items())
    return {name: Job(playable_score, piece, settings.sound) for name, piece in examples}


def article_files(
    articles: Sequence[Article], settings: SiteSettings, executor: JobRunner
) -> Iterator[File]:
    """Write the articles, their index and their examples."""
    jobs = example_jobs(articles, settings)
    for name, stored in zip(jobs, executor.run(list(jobs.values()), "articles"), strict=True):
        yield from product_files(f"articles/examples/{name}", [stored], plain_scores=True)
    yield from {name: data for item in articles for name, data in item.files.items()}.items()
    for article in articles:
        yield page(article.page, "article.html", settings, article=article)
    in_order = sorted(articles, key=lambda article: int(article.head["order"]))
    yield page("articles/index.html", "articles.html", settings, articles=in_order)
