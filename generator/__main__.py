"""The entry point of `python -m generator` and of the `fermata` script."""

import os
import sys

from generator.cli.main import main
from generator.jobs.memory import collect_seldom


def run() -> None:
    # A key such as B♭ must not stop a command whose output goes to a file in a narrow encoding.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # By default torch's threads spin while they wait, which all but stops them on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    collect_seldom()
    sys.exit(main())


if __name__ == "__main__":
    run()
