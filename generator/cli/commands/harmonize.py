"""Set your own melody for a choir, from MusicXML, MIDI, ABC, kern or MEI."""

import argparse
import textwrap
from pathlib import Path

from generator.cli import options
from generator.cli.files import costing_only, for_each_file
from generator.config import load_config
from generator.harmonize.options import MOST_VARIANTS, STYLES, parse_transposition
from generator.harmonize.saving import save_set
from generator.harmonize.summary import row
from generator.jobs.memory import use_one_thread
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import CHOIRS, VOICES
from generator.render.formats import FORMATS, PAPERS, parse_formats, warm_up

_CONTROLS = (
    "voice", "part", "tune", "key", "metre", "fermatas",
    "transpose", "style", "choir", "chords", "keep", "redo", "variants", "seed",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, checked = parser.add_argument, options.checked
    add("files", type=Path, nargs="+", metavar="FILE")
    add("--out", type=Path, default=Path("harmonized"), metavar="DIR", help="default: %(default)s")
    add("--format", default=",".join(FORMATS), metavar="LIST", help="pdf too; default: %(default)s")
    add("--paper", type=str.lower, choices=PAPERS, default=PAPERS[0], help="default: %(default)s")
    add("--rehearsal", action="store_true", help="also an MP3 for each voice, with it forward")
    add(
        "--config",
        type=Path,
        metavar="FILE",
        help="for instrument and tempo; default: fermata.toml",
    )

    add = parser.add_argument_group("reading the file").add_argument
    add("--part", metavar="P", help="the staff or track with the tune: its number or name")
    add("--tune", metavar="T", help="in a file of several: its number, or words of its title")
    add("--key", type=checked(Key.parse), metavar="K", help="the key it is in: G, Em, 'D dorian'")
    add("--metre", "--meter", type=checked(Metre.parse), metavar="M", help="bar it in 3/4, 6/8, …")
    add("--fermatas", metavar="LIST", help="bars (4,8), bars and beats (4:3,8:1), all or none")

    add = parser.add_argument_group("the setting").add_argument
    add("--voice", type=str.lower, choices=VOICES, help="who sings the tune; default: soprano")
    way = checked(parse_transposition)
    add("--transpose", type=way, default=0, metavar="N", help="by semitones (-3), or to a key (Eb)")
    add("--style", type=str.lower, choices=STYLES, default="bach", help="plain: as in a hymnal")
    add("--choir", type=str.lower, choices=CHOIRS, help="sab: soprano, alto and baritone")
    add("--chords", metavar="LIST", help="such as '4=D 7:3=V7'; 'ignore' drops the file's own")
    add("--redo", metavar="BARS", help="write bars of a whole setting anew, such as 7-8")
    add("--keep", action="store_true", help="hold every note of a four-part sketch, fill the rest")
    variants = options.whole_number(1, MOST_VARIANTS)
    add("--variants", type=variants, default=1, metavar="N", help="settings that really differ")
    add("--seed", type=options.seed_text, default="0", metavar="S", help="any text; default: 0")


def run(arguments: argparse.Namespace) -> int:
    formats = parse_formats(arguments.format)
    sound = load_config(arguments.config).sound(options.use_cache(None))
    controls = {name: getattr(arguments, name) for name in _CONTROLS}

    use_one_thread()
    warm_up(formats, sound)

    from generator.api import harmonize

    def set_file(file: Path) -> None:
        result = harmonize(file, **controls)
        with costing_only(file):
            files = result.files(
                formats, rehearsal=arguments.rehearsal, sound=sound, paper=arguments.paper
            )
        paths = save_set(arguments.out, result.name, files)
        lines = [*result.summary, *(row("wrote", str(path), wrap=False) for path in paths)]
        print(file, textwrap.indent("\n".join(lines), "  "), sep="\n", flush=True)

    return for_each_file(arguments.files, set_file)
