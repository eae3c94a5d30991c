"""Merge exported quiz logs and report how often listeners picked Bach."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        nargs="+",
        type=Path,
        metavar="LOG",
        help="a JSON or CSV export, or a folder of them",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="also write results.csv and results.html there"
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="count every answer, not just each person's first complete and fully played run",
    )


def run(arguments: argparse.Namespace) -> None:
    from generator.harmonize.saving import save_set
    from generator.site.quiz.results import folders, report
    from generator.site.quiz.results.logs import read_logs
    from generator.site.quiz.results.statistics import rates_of, select

    logs = read_logs(folders.find_logs(arguments.logs))
    sample = select(logs.answers, arguments.all)
    rates = rates_of(sample.answers)
    account = report.account(logs, sample)
    if arguments.out:
        page = report.results_page(rates, account, arguments.all)
        files = folders.sealed(report.csv_table(rates), page.encode())
        saved = folders.replace_unedited(arguments.out, files)
        saved = saved or save_set(arguments.out, folders.STEM, files)

    for warning in report.warnings(logs):
        print(f"warning: {warning}", file=sys.stderr)
    print(*account, sep="\n")
    if rates:
        print(f"\n{report.text_table(rates)}\n")
        print("p is the chance that guessing does as well (one-tailed binomial test).")
    elif logs.answers and not arguments.all:
        print("No run meets the paper's rules; --all counts every answer.")
    if arguments.out:
        print(f"Wrote {saved[0]} and {saved[1].name}.", file=sys.stderr)
    elif rates:
        print("Add --out DIR for this table as CSV and a page with plots.", file=sys.stderr)
