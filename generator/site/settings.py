"""What a site's owner may choose."""

from dataclasses import dataclass, field
from pathlib import Path

from generator.readers.corpus import Corpus, load_corpus
from generator.render.formats import Sound


@dataclass(frozen=True)
class SiteSettings:
    """The owner's choices.

    `base_url` is the site's public address with a closing slash, or "" if it has none. `static`
    is a folder of files to publish as they are, and `articles` a folder of Markdown pages.
    `short_quiz` keeps the quiz to one round's pairs, for a small budget. `studio` is the folder of
    the studio's runtime; without one the site has no studio.
    """

    title: str = "Fermata"
    base_url: str = ""
    sound: Sound = field(default_factory=Sound)
    static: Path | None = None
    articles: Path | None = None
    short_quiz: bool = False
    studio: Path | None = None

    @property
    def corpus(self) -> Corpus:
        """Bach's chorales, from the build's cache."""
        return load_corpus(self.sound.cache)
