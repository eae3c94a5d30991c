"""The results of `evaluate` and `promote` as Markdown, which also reads well in a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from generator.evaluation import hymns
from generator.evaluation.detectors.detection import DESCRIPTIONS, FEWEST_TUNES
from generator.evaluation.promotion import LIMITS, Verdict
from generator.music.task import PAPER_TASKS

# Each metric's label and format.
METRICS = {
    "pieces": ("Pieces", "d"),
    "parallels": ("Parallels per 100 beats", ".2f"),
    "other_errors": ("Other errors per 100 beats", ".2f"),
    "cautions": ("Cautions per 100 beats", ".1f"),
    "passing_notes": ("Passing notes per 100 beats", ".1f"),
    "suspensions": ("Suspensions per 100 beats", ".1f"),
    "awkward_intervals": ("Awkward intervals per 100 notes", ".1f"),
    "copied_median": ("Longest copy in beats, median", ".1f"),
    "copied_max": ("Longest copy in beats, maximum", ".1f"),
    "patchwork": ("Patchwork", ".2f"),
    "tune_median": ("Longest run of a Bach tune, median", ".0f"),
    "tune_max": ("Longest run of a Bach tune, maximum", ".0f"),
    "copied_notes": ("Longest copy in notes", "d"),
    "style_distance": ("Distance from Bach's style", ".2f"),
    "minor": ("In minor", ".0%"),
    "triple_time": ("In triple time", ".0%"),
    "pickup": ("With a pickup", ".0%"),
    "repeats": ("With a repeat", ".0%"),
    "median_beats": ("Length in beats, median", ".0f"),
    "with_clash": ("With an unexplained clash", ".0%"),
    "rests": ("With a rest in the tune", ".0%"),
    "modal": ("With a modal tune", ".0%"),
    "leaps_to_last_note": ("Tune leaps to its last note", ".0%"),
    "soprano_up_and_back": ("Step up off the beat and back, soprano", ".0%"),
    "alto_up_and_back": ("Step up off the beat and back, alto", ".0%"),
    "tenor_up_and_back": ("Step up off the beat and back, tenor", ".0%"),
    "equal_rhythms": ("Pairs of phrases in one rhythm", ".0%"),
    "recurring_figures": ("Six-note figures heard twice", ".0%"),
    "four_equal_cadences": ("Four cadences running on one chord", ".0%"),
    "commonest_length": ("With the commonest length", ".0%"),
    "commonest_ending": ("With the commonest rhythm in the last bar", ".0%"),
    "meet_standards": ("Pass the per-piece rules", ".0%"),
    "held_out_loss": ("Held-out loss in nats per token", ".3f"),
}
SECTIONS = {
    "chorales": "New chorales",
    "harmonizations": "Held-out tunes, with alto, tenor and bass made",
    "melodies": "Melodies",
}


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    """Lay out a table whose first row is the headings. Numbers are set flush right."""
    first, *widths = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    lines = (
        "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, widths)]) + " |"
        for name, *cells in (rows[0], rule, *rows[1:])
    )
    return "\n".join([f"### {title}", "", *lines])


def _cell(figures: Mapping[str, Any], name: str) -> str:
    return format(figures[name], METRICS[name][1]) if name in figures else "–"


def _detection_table(chorales: Mapping[str, Any]) -> Iterator[str]:
    sets = {name: f["detection"]["detectors"] for name, f in chorales.items() if "detection" in f}
    if sets:
        rows = [
            [
                found["description"].capitalize(),
                f"{found['control']:.2f}",
                *(f"{each[detector]['auc']:.2f}" for each in sets.values()),
            ]
            for detector, found in next(iter(sets.values())).items()
        ]
        yield _table("Detection, as area under the ROC curve", [["", "Bach", *sets], *rows])


def _hymn_table(title: str, sets: Mapping[str, Mapping[str, float]]) -> str:
    rows = [
        [label, *(f"{found[name]:.3g}" if name in found else "–" for found in sets.values())]
        for name, label in hymns.LABELS.items()
        if any(name in found for found in sets.values())
    ]
    return _table(title, [["", *sets], *rows])


def _evaluation_parts(result: Mapping[str, Any]) -> Iterator[str]:
    for section, title in SECTIONS.items():
        sets = result[section]
        rows = [
            [label, *(_cell(figures, name) for figures in sets.values())]
            for name, (label, _) in METRICS.items()
            if any(name in figures for figures in sets.values())
        ]
        if sets.keys() - {"Bach"}:
            yield _table(title, [["", *sets], *rows])
    yield from _detection_table(result["chorales"])
    if result.get("hymns"):
        yield _hymn_table("Plain settings", result["hymns"])
    yield from result["unfilled"]
    if result["errors"]:
        rows = [
            [f"{measure.capitalize()}, {way}", *(f"{rates[t][measure]:.3f}" for t in PAPER_TASKS)]
            for measure in ("token", "frame", "pitch")
            for way, rates in result["errors"].items()
        ]
        title = f"Error rates on {result['held_out']} held-out chorales"
        yield _table(title, [["Voices made", *PAPER_TASKS], *rows])
    rows = [
        [name, model["weights"], _cell(model, "held_out_loss")]
        for name, model in result["models"].items()
    ]
    yield _table("Models", [["", "Weights", METRICS["held_out_loss"][0]], *rows])


def evaluation_report(result: Mapping[str, Any]) -> str:
    return "\n\n".join(_evaluation_parts(result))


def promotion_report(model: str, verdict: Verdict) -> str:
    title = f"{model}: " + ("promoted" if verdict.promoted else "the current weights stay")
    refusals = [f"Refused: {objection}." for objection in verdict.objections]
    if "hymns" in verdict.figures:
        return "\n\n".join([_hymn_table(title, {"Candidate": verdict.figures}), *refusals])
    limits: dict[str, float | None] = {**LIMITS, "style_distance": verdict.bound}
    rows = [
        [METRICS[name][0], _cell(verdict.figures, name), "–" if most is None else f"{most:.3g}"]
        for name, most in limits.items()
        if name in verdict.figures
    ]
    areas = verdict.figures.get("detection")
    for name, area in (areas or {}).items():
        bound = verdict.detection_bounds.get(name)
        most_area = "–" if bound is None else f"{bound:.2f}"
        rows.append([f"Detection by {DESCRIPTIONS[name]}", f"{area:.2f}", most_area])
    parts = [_table(title, [["", "Candidate", "At most"], *rows]) if rows else f"### {title}"]
    if areas == {}:
        parts.append(f"The detectors did not run: they need {FEWEST_TUNES} different tunes.")
    if seeds := verdict.current:
        parts.append(
            f"The current weights' distance is {fmean(seeds):.2f}, with a standard deviation of "
            f"{stdev(seeds):.2f} over {len(seeds)} seeds."
        )
    return "\n\n".join(parts + refusals)
