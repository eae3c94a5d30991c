"""What a site's owner adds: files that are published as they are, and pages in Markdown."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor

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


class _Links(Extension, Treeprocessor):
    """Notes every address in a page, and points links to other Markdown files at their pages."""

    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(self, "links", 1)

    def run(self, root: Element) -> None:
        self.addresses += [image.get("src", "") for image in root.iter("img")]
        for link in root.iter("a"):
            address = link.get("href", "")
            self.addresses.append(address)
            link.set("href", re.sub(r"(?i)^([^:?#]+)\.(?:md|markdown)(?=$|#)", r"\1.html", address))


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


def _read_page(name: PurePosixPath, files: Mapping[str, Path]) -> Article:
    path = files[str(name)]
    data = _read(path, LARGEST_ARTICLE)
    with Source(str(path), data).naming_errors():
        text = decode_text(data)
    head, text = _split_head("\n".join(text.splitlines()).lstrip("\n"))
    order = head.get("order", "50")
    if not re.fullmatch(r"-?[0-9]{1,9}", order):
        raise UserError(f"{path} has the order {order!r}; write a whole number, as in 'Order: 50'")
    links = _Links()
    try:
        body = to_html(text, links)
    except RecursionError:
        raise UserError(f"{path} nests its lists or quotations too deeply; flatten them") from None
    addresses = [*links.addresses, *_PICTURE_TAG.findall(body)]
    used = (unquote(urlsplit(f"./{address}").path) for address in addresses)
    beside = (Path(os.path.normpath(name.parent / target)).as_posix() for target in used)
    return Article(
        f"articles/{name.with_suffix('.html')}",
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
    )


def read_owners_articles(folder: Path) -> list[Article]:
    """Convert each Markdown file, which is no template. Only files that one links to come along."""
    files = public_files(folder)
    names = (name for name in files if name.lower().endswith(_MARKDOWN))
    return [_read_page(PurePosixPath(name), files) for name in names]
