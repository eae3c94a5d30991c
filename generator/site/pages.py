"""Jinja templates in, pages out."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from generator.paths import TEMPLATES
from generator.site.names import catalogue_number
from generator.site.settings import SiteSettings


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def long_date(night: str) -> str:
    day = date.fromisoformat(night)
    return f"{day.day} {day:%B %Y}"


def number(value: float, digits: int = 2) -> str:
    # float() makes Jinja name a value that is missing.
    return f"{float(value):,.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 0) -> str:
    return f"{number(100 * share, digits)}%"


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(
        {f.__name__: f for f in (catalogue_number, clock, in_words, long_date, number, percent)}
    )
    return jinja


def macros(template: str) -> Any:
    return environment().get_template(template).module


def root_of(path: str) -> str:
    """The relative way from a page back to the top of the site."""
    return "../" * path.count("/")


def render_page(path: str, template: str, settings: SiteSettings, **context: Any) -> str:
    """`path` is the page's own place in the site, such as "quiz/index.html"."""
    page = environment().get_template(template)
    return page.render(site=settings, path=path, root=root_of(path), **context)


def write_text(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(text.encode())


def write_page(
    folder: Path, path: str, template: str, settings: SiteSettings, **context: Any
) -> None:
    write_text(folder / path, render_page(path, template, settings, **context))
