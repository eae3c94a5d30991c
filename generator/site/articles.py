"""Articles: Markdown that takes every number, plot and example from the experiments' results."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from markdown import markdown
from markupsafe import Markup

from generator.errors import UserError
from generator.jobs.job import Job, JobRunner
from generator.music.codec import piece_from_json
from generator.music.piece import Piece
from generator.paths import TEMPLATES
from generator.readers.corpus import load_corpus
from generator.site import plots
from generator.site.pages import File, environment, macros, page
from generator.site.piece_files import product_files
from generator.site.products import score
from generator.site.settings import SiteSettings

RESULTS_FORMAT = 1
_EXTENSIONS = ["attr_list", "fenced_code", "footnotes", "smarty", "tables", "toc"]
_BARE_TABLE = re.compile(r"^<table>.*?</table>", re.DOTALL | re.MULTILINE)
_PLOTS = (plots.bars, plots.heat_map, plots.histogram, plots.line, plots.scatter, plots.table)


@dataclass
class Article:
    """`head` holds the opening lines: title, summary, order, and perhaps script and style."""

    page: str
    head: dict[str, str]
    body: Markup = field(default_factory=Markup)
    examples: dict[str, Piece] = field(default_factory=dict)

    def playable(self, piece: dict[str, Any] | str, caption: str, id: str = "") -> Markup:
        """A score that plays: a piece in the codec's form, or a chorale of Bach's by name."""
        example = (
            load_corpus().named(piece).piece if isinstance(piece, str) else piece_from_json(piece)
        )
        self.examples[example.id] = example
        return macros("article_parts.html").playable(f"examples/{example.id}", caption, id)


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


def read_article(path: Path, results: Mapping[str, Any]) -> Article:
    text = path.read_text(encoding="utf-8-sig")
    lines = list(takewhile(str.strip, text.splitlines()))
    pairs = (line.partition(":") for line in lines)
    head = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if not {"title", "summary"} <= head.keys() or not head.setdefault("order", "50").isdecimal():
        raise UserError(
            f"{path} must begin with the lines 'Title: …', 'Summary: …', 'BuildOptions: 50'"
        )
    article = Article(f"articles/{path.stem}.html", head)
    tools: dict[str, Any] = {plot.__name__: plot for plot in _PLOTS}
    tools |= {"playable": article.playable, "data": macros("article_parts.html").data}
    tools |= {"zip": zip, "enumerate": enumerate}
    try:
        template = environment().from_string("\n".join(text.splitlines()[len(lines) :]))
        filled = template.render(results=results, root="../", **tools)
    except TemplateError as error:
        raise UserError(
            f"{path}: {error}; mend the article, or run the experiment that it quotes"
        ) from None
    html = markdown(filled, extensions=_EXTENSIONS)
    # Markdown's own tables are the bare ones; like the others, they must scroll on a phone.
    article.body = Markup(_BARE_TABLE.sub(r'<div class="scroll" tabindex="0">\g<0></div>', html))
    return article


def read_articles(templates: Path = TEMPLATES) -> list[Article]:
    results = read_results(templates / "experiments")
    found = (read_article(path, results) for path in sorted(templates.glob("articles/*.md")))
    return sorted(found, key=lambda article: int(article.head["order"]))


def example_jobs(articles: Sequence[Article], settings: SiteSettings) -> dict[str, Job]:
    examples = (example for article in articles for example in article.examples.items())
    return {name: Job(score, piece, settings.sound) for name, piece in examples}


def article_files(
    articles: Sequence[Article], settings: SiteSettings, executor: JobRunner
) -> Iterator[File]:
    """The articles, their index and their examples."""
    jobs = example_jobs(articles, settings)
    for name, stored in zip(jobs, executor.run(list(jobs.values()), "articles"), strict=True):
        yield from product_files(f"articles/examples/{name}", [stored], plain_scores=True)
    for article in articles:
        yield page(article.page, "article.html", settings, article=article)
    yield page("articles/index.html", "articles.html", settings, articles=articles)
