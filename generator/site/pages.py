"""Fill the Jinja templates of site_templates/."""

from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from generator.paths import TEMPLATES
from generator.site.names import catalogue_number
from generator.site.settings import SiteSettings
from generator.wording import in_words

File = tuple[str, bytes]  # a path in the site, such as "quiz/index.html", and the contents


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


def page(path: str, template: str, settings: SiteSettings, **context: Any) -> File:
    """Render a template as the page at `path`."""
    root = "../" * path.count("/")  # the relative way back to the top of the site
    text = environment().get_template(template).render(context, site=settings, path=path, root=root)
    return path, text.encode()
