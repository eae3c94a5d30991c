"""The build, step by step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from generator.build.archive import Archive
from generator.build.git import protect_from_cleaning
from generator.build.night_file import Night
from generator.build.options import BuildOptions
from generator.build.output import Output, claim_output
from generator.build.safeguards import check_places, refuse_losses
from generator.jobs.fingerprints import digest, product_digest, states_digest
from generator.jobs.locks import locked

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BuildResult:
    """`night` holds the seed's pieces, which were in the archive already if it `is_repeat`.

    `figures` counts the pieces that are "archived", "shown" and "full" (with an MP3), and the
    site's "bytes". `warnings` name what was left out, and why.
    """

    night: Night | None
    is_repeat: bool
    added: int
    rebuilt: bool
    figures: dict[str, int]
    warnings: Sequence[str]


def build(options: BuildOptions) -> BuildResult:
    """Add a night to the archive, and replace the site with one made from the whole archive."""
    check_places(options)
    with claim_output(options.out, options.summary) as output, locked(options.archive):
        archive = Archive(options.archive)
        refuse_losses(options, archive, output)
        size_before = archive.size
        is_new_night = options.count > 0 and not archive.seeded(options.seed)
        # Hashed before they are read, so that a file saved during the build brings on the next.
        inputs = _inputs_digest(options)
        has_work = is_new_night or not output.is_current(_stamp(inputs, archive))
        try:
            if has_work:
                _compose_and_publish(options, archive, output, inputs, is_new_night)
        finally:
            protect_from_cleaning(archive.folder)
        manifest = output.manifest()
    for warning in manifest.warnings:
        log.warning("%s", warning)
    return BuildResult(
        night=archive.seeded(options.seed) if options.count else None,
        is_repeat=not is_new_night,
        added=archive.size - size_before,
        rebuilt=has_work,
        figures=manifest.figures,
        warnings=manifest.warnings,
    )


def _compose_and_publish(
    options: BuildOptions, archive: Archive, output: Output, inputs: str, is_new_night: bool
) -> None:
    # Imported here, because a build with nothing to do is over before these would have loaded.
    from generator.build.melodies import MelodiesFolder
    from generator.build.night import compose_night
    from generator.build.publisher import open_publisher, why_no_studio
    from generator.readers.corpus import cache_corpus
    from generator.site.writer import start_quiz

    with open_publisher(options) as publisher:
        cache_corpus(publisher.executor.cache, publisher.executor.each)
        melodies = MelodiesFolder(options.config.melodies, publisher.executor)
        melodies.harmonize_new(archive, options.models)
        if is_new_night:
            compose_night(options, archive, publisher.executor, on_entry=publisher.expect)
        entries = melodies.apply_to(archive)
        # Drawn while the workers still render the new pieces, so that they never wait for it.
        start_quiz(entries, publisher.settings, publisher.executor)
        site, figures = publisher.stage(entries, output)

    warnings = [
        *(
            f"there is no {key} folder {folder}, so it counts as empty"
            for key, folder in options.config.folders.items()
            if not folder.is_dir()
        ),
        *why_no_studio(publisher.settings),
        *melodies.warnings,
        *(f"{melodies.label(piece_id)}: {why}" for piece_id, why in publisher.failures.items()),
    ]
    # What failed may work next time, so such a site never counts as up to date.
    is_complete = not (melodies.failed or publisher.failures)
    output.publish(site, _stamp(inputs, archive) if is_complete else None, figures, warnings)


def _inputs_digest(options: BuildOptions) -> str:
    """Hash all that the site is made from, besides the archive."""
    config = options.config
    flat = [place for place in (config.soundfont, config.melodies) if place]
    deep = [folder for folder in (config.static, config.articles) if folder]
    deep += options.cache.glob("studio*")  # the browser's runtime, once it has been fetched
    paths = [path for place in flat for path in (place, *place.glob("[!.]*"))]
    paths += [path for folder in deep for path in (folder, *folder.rglob("*"))]
    return digest(config, states_digest(sorted(paths)), product_digest())


def _stamp(inputs: str, archive: Archive) -> str:
    return digest(inputs, [night.checksum for night in archive.files], archive.numbering)
