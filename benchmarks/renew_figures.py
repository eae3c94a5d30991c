"""Rewrite the tables of docs/figures.md from the result that `evaluate --out` has stored."""

import json
import re
from pathlib import Path

from generator.evaluation.report import evaluation_report
from generator.paths import EXPERIMENTS

MANUAL = Path(__file__).resolve().parents[1] / "docs/figures.md"

if __name__ == "__main__":
    result = json.loads((EXPERIMENTS / "evaluation.json").read_bytes())
    tables = f"\nFrom `{result['command']}`:\n\n{evaluation_report(result)}\n"
    between = re.compile(r"(?<=<!-- evaluate -->).*(?=<!-- /evaluate -->)", re.DOTALL)
    MANUAL.write_text(between.sub(lambda _: tables, MANUAL.read_text("utf-8")), "utf-8")
