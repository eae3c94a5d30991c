"""What a site's owner adds: files that are published as they are, and pages in Markdown."""

import logging
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from markdown.util import AMP_SUBSTITUTE

from generator.errors import UserError
from generator.files import MB
from generator.readers.source import Source
from generator.readers.text import decode_text
from generator.site.articles import Article, to_html
from generator.site.pages import File

log = logging.getLogger(__name__)

LARGEST_FILE = 100 * MB  # which is also the most that GitHub takes in a repository
LARGEST_ARTICLE = MB // 4
# Hidden files are private, apart from those that web servers read.
_HIDDEN_BUT_PUBLIC = {".htaccess", ".nojekyll", ".well-known"}
_LITTER = re.compile(r"\..*|thumbs\.db|desktop\.ini|.*~|~\$.*|#.*#|__macosx", re.IGNORECASE)
_MARKDOWN = (".md", ".markdown")
_FRONT_MATTER = re.compile(r"---\n(\w[\w-]*:.*?\n)(?:---|\.\.\.)(?:\n|$)", re.DOTALL)
_HEAD_LINES = re.compile(r"((?:(?:title|summary|order):.*(?:\n|$))+)", re.IGNORECASE)
_HEADING = re.compile(r"\s*(?:#(?!#)(.+?)#*|(.+)\n=+) *(?:\n|$)")
_PICTURE_TAG = re.compile(r"""<(?:img|audio|video|source)\b[^<>]*?\bsrc=["']([^"'<>]+)""")


def public_files(folder: Path) -> dict[str, Path]:
    """Find the files in and below a folder that are fit to publish, by their relative names."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for listed in folders, names:
            listed[:] = [n for n in listed if n in _HIDDEN_BUT_PUBLIC or not _LITTER.fullmatch(n)]
        for path in (Path(parent, name) for name in (*folders, *names)):
            inside = Path(os.path.realpath(path)).is_relative_to(folder.resolve())
            if inside and path.is_file():
                found[path.relative_to(folder).as_posix()] = path
            elif path.is_symlink():
                log.warning("%s is left out: it is a link, and not to a file in %s", path, folder)
    return dict(sorted(found.items()))


def _read(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise UserError(f"{path} is over {limit / MB:g} MB; make it smaller or move it out")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; mend it or move it out") from None


def static_files(folder: Path) -> Iterator[File]:
    """Copy a folder to the top of the site."""
    for name, path in public_files(folder).items():
        yield name, _read(path, LARGEST_FILE)


def _target(address: str) -> str:
    """Give the file that a relative address names. Any other address gives nothing."""
    return (
        "" if re.match(r"/|[A-Za-z][\w+.-]*:", address) else unquote(re.split("[?#]", address)[0])
    )


class _Links(Extension, Treeprocessor):
    """Points links to Markdown files and static files at their places in the site.

    `addresses` holds each address as it was typed, and as it is published.
    """

    def __init__(self, page: str, folder: Path, static: Mapping[str, str]) -> None:
        super().__init__()
        self.page, self.folder, self.static = page, folder, static
        self.addresses: dict[str, str] = {}

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(self, "links", -1)  # after backslash escapes are resolved

    def _published(self, address: str) -> str:
        if name := self.static.get(os.path.normpath(self.folder / _target(address))):
            ending = "".join(re.findall(r"[?#].*", address))
            return "../" * self.page.count("/") + quote(name) + ending
        return re.sub(r"(?i)^([^:?#]+)\.(?:md|markdown)(?=$|#)", r"\1.html", address)

    def run(self, root: Element) -> None:
        for tag, attribute in ("img", "src"), ("a", "href"):
            for element in root.iter(tag):
                address = element.get(attribute, "")
                if not address.startswith(AMP_SUBSTITUTE):  # an e-mail address, in entities
                    self.addresses[address] = self._published(address)
                    element.set(attribute, self.addresses[address])


def _split_head(text: str) -> tuple[dict[str, str], str]:
    """Take the title, summary and order from opening lines, front matter or a first heading."""
    head = {}
    if found := _FRONT_MATTER.match(text) or _HEAD_LINES.match(text):
        fields = re.findall(r"""(?m)^(\w+): *(["']?)(.*)\2$""", re.sub(r"(?m) +$", "", found[1]))
        head = {name.lower(): value for name, _, value in fields if value}
        text = text[found.end() :]
    if heading := _HEADING.match(text):
        title = to_html(f"# {heading[1] or heading[2]}").striptags()
        if head.setdefault("title", title) == title:
            text = text[heading.end() :]
    return head, text


def _read_page(
    name: PurePosixPath, files: Mapping[str, Path], static: Mapping[str, str]
) -> Article:
    path = files[str(name)]
    data = _read(path, LARGEST_ARTICLE)
    with Source(str(path), data).naming_errors():
        text = decode_text(data)
    head, text = _split_head("\n".join(text.splitlines()).lstrip("\n"))
    order = head.get("order", "50")
    if not re.fullmatch(r"-?[0-9]{1,9}", order):
        raise UserError(f"{path} has the order {order!r}; write a whole number, as in 'Order: 50'")
    page = f"articles/{name.with_suffix('.html')}"
    links = _Links(page, path.parent.absolute(), static)
    try:
        body = to_html(text, links)
    except RecursionError:
        raise UserError(f"{path} nests its lists or quotations too deeply; flatten them") from None
    addresses = {address: address for address in _PICTURE_TAG.findall(body)} | links.addresses
    beside = (posixpath.normpath(name.parent / _target(address)) for address in addresses)
    return Article(
        page,
        {
            "title": head.get("title", name.stem),
            "summary": head.get("summary", head.get("description", "")),
            "order": order,
        },
        body,
        files={
            f"articles/{other}": _read(files[other], LARGEST_FILE)
            for other in beside
            if other in files and not other.lower().endswith(_MARKDOWN)
        },
        links={
            typed: posixpath.normpath(PurePosixPath(page).parent / _target(published))
            for typed, published in addresses.items()
            if _target(published)
        },
    )


def read_owners_articles(folder: Path, static: Path | None = None) -> list[Article]:
    """Convert each Markdown file, which is no template. Only files that one links to come along."""
    files = public_files(folder)
    copied = public_files(static) if static else {}
    places = {os.path.normpath(path.absolute()): name for name, path in copied.items()}
    names = (name for name in files if name.lower().endswith(_MARKDOWN))
    return [_read_page(PurePosixPath(name), files, places) for name in names]


def warning_of_dead_links(files: Iterable[File], articles: Iterable[Article]) -> Iterator[File]:
    """Pass a site's files on, and then name the articles' links that lead to none of them."""
    names = set()
    for file in files:
        names.add(file[0])
        yield file
    for article in articles:
        for typed, target in article.links.items():
            if not {target, f"{target}.html", posixpath.normpath(f"{target}/index.html")} & names:
                log.warning(
                    "%s links to %r, which is not in the site; "
                    "put the file beside the article or mend the link",
                    article.page,
                    typed,
                )
