"""What a site's owner may choose."""

from dataclasses import dataclass, field

from generator.render.formats import Sound


@dataclass(frozen=True)
class SiteSettings:
    """`base_url` is the site's public address with a closing slash, or "" if it has none."""

    title: str = "Fermata"
    base_url: str = ""
    sound: Sound = field(default_factory=Sound)
