"""The build, step by step."""

from generator.build.archive import Archive
from generator.build.options import BuildOptions
from generator.build.outcome import Outcome
from generator.build.output import Output, check_place, claim_output
from generator.config import Config
from generator.jobs.fingerprints import digest, product_digest, states_digest
from generator.jobs.locks import locked


def build(order: BuildOptions) -> Outcome:
    check_place(order.out, order.archive, order.cache)
    with claim_output(order.out) as output, locked(order.archive):
        archive = Archive(order.archive)
        before = archive.size
        missing = max(output.figures().get("archived", 0) - before, 0)
        is_new = order.count > 0 and not archive.seeded(order.seed)
        # Taken before they are read, so that a file saved during the build brings on the next.
        inputs = _inputs_digest(order.config)
        has_work = is_new or not output.is_current(_stamp(inputs, archive))
        if has_work:
            _compose_and_publish(order, archive, output, inputs, is_new)
        night = archive.seeded(order.seed) if order.count else None
        added = archive.size - before
        return Outcome(night, not is_new, added, missing, has_work, output.figures())


def _compose_and_publish(
    order: BuildOptions, archive: Archive, output: Output, inputs: str, is_new: bool
) -> None:
    # Imported here, because a build with nothing to do is over before these would have loaded.
    from generator.build.adding import add_melodies, add_night
    from generator.build.publisher import open_publisher

    with open_publisher(order) as publisher:
        add_melodies(order, archive, publisher.executor, publisher.engrave)
        if is_new:
            add_night(order, archive, publisher.executor, publisher.expect)
        draft, figures = publisher.write(archive.entries(), output.new_draft)
        output.publish(draft, _stamp(inputs, archive), figures)


def _inputs_digest(config: Config) -> str:
    """A hash of all that the site is made from, besides the archive."""
    places = filter(None, (config.soundfont, config.melodies))  # each a file or a folder
    named = [path for place in places for path in (place, *sorted(place.glob("[!.]*")))]
    return digest(config, states_digest(named), product_digest())


def _stamp(inputs: str, archive: Archive) -> str:
    return digest(inputs, sorted(night.checksum for night in archive.nights))
