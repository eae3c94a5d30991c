"""The checks that refuse a build before it can take anything away."""

import json
import logging
import os
import socket
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from generator.build.archive import Archive
from generator.build.options import BuildOptions
from generator.build.output import Output
from generator.errors import UserError
from generator.files import real_path
from generator.wording import counted

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30


def check_places(options: BuildOptions) -> None:
    """Refuse an `out` where the swap would take something else away, even if it is empty now."""
    out, target = options.out, real_path(options.out)
    sources = {f"the {key} folder": folder for key, folder in options.config.folders.items()}
    sources["the archive"] = options.archive
    others = {
        "the cache": options.cache,
        "the working folder": Path.cwd(),
        "--parts": options.parts,
    }
    for name, other in (sources | others).items():
        if other and real_path(other).is_relative_to(target):
            relation = "is" if real_path(other) == target else "holds"
            raise UserError(f"--out {out} {relation} {name}; name a new or empty folder")
    for name in ("the archive", "the static folder"):
        if name in sources and target.is_relative_to(real_path(sources[name])):
            raise UserError(f"--out {out} lies inside {name}; name a folder outside it")
    static = options.config.static
    if static and real_path(options.archive).is_relative_to(static):
        raise UserError(
            f"the static folder {static} holds the archive; give it a folder of its own"
        )
    if target.exists() and not target.is_dir():
        raise UserError(f"--out {out} is a file; name a new or empty folder")
    if os.path.ismount(target):
        raise UserError(f"--out {out} is a mount point and cannot be swapped; name a folder in it")


def _live_piece_ids(address: str, archive: Archive) -> set[str]:
    """Ask the published site for its pieces. A site that is not there yet has none."""
    try:
        with urlopen(f"{address}pieces.json", timeout=TIMEOUT_SECONDS) as response:
            return {piece["id"] for piece in json.load(response)}
    except (OSError, HTTPException, ValueError, TypeError, KeyError) as error:
        is_absent = isinstance(error, HTTPError) and error.code in (404, 410)
        cause = error.reason if isinstance(error, URLError) else None
        has_no_host = isinstance(cause, socket.gaierror) and cause.errno != socket.EAI_AGAIN
        if is_absent or has_no_host:
            return set()
        fault = f"the list of pieces at {address} cannot be read ({error})"
        if not archive.ids:
            raise UserError(
                f"{archive.folder} is empty and {fault}; run again later or, if there is no "
                "gallery to lose, leave out --live (on GitHub, tick 'Start a new gallery')"
            ) from None
        log.warning("%s, so it was not compared with the archive", fault)
        return set()


def refuse_losses(options: BuildOptions, archive: Archive, output: Output) -> None:
    """Refuse a build that would take pieces off the site without being asked to."""
    shown = output.piece_ids()
    sites = {str(options.out): (shown, f"delete {options.out}")}
    if options.live:
        remedy = "leave out --live (on GitHub, tick 'Start a new gallery')"
        sites[options.live] = _live_piece_ids(options.live, archive), remedy
    for site, (ids, remedy) in sites.items():
        if lost := ids - archive.ids:
            raise UserError(
                f"{site} shows {counted(len(lost), 'piece')} that {options.archive} lacks, such as "
                f"{min(lost)}; check --archive, or run `archive restore` with the right --branch. "
                f"To publish without them, {remedy}"
            )
    folder = options.config.melodies
    if folder and not folder.is_dir():
        tunes = {piece.id for piece in archive.provenance if piece.is_users_tune}
        if lost := (shown & tunes) - archive.withdrawn:
            raise UserError(
                f"there is no melodies folder {folder}, and {options.out} shows "
                f"{counted(len(lost), 'tune')} of yours; correct the configuration or, to take "
                "them off the site, make the folder and leave it empty"
            )
