import sys

from generator.cli import main
from generator.work.garbage import collect_seldom

if __name__ == "__main__":
    # A key such as B♭ must not stop a command whose output goes to a file in a narrow encoding.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    collect_seldom()
    sys.exit(main())
