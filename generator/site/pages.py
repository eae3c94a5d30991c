"""Jinja templates in, pages out."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from generator.paths import TEMPLATES
from generator.site.settings import SiteSettings


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def long_date(night: str) -> str:
    day = date.fromisoformat(night)
    return f"{day.day} {day:%B %Y}"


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
    jinja.filters.update(clock=clock, long_date=long_date)
    return jinja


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
