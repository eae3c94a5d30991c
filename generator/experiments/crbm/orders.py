"""The paper's study of order 3, 7 and 9, and stacks of one to four layers, on the piano roll."""

from generator.experiments.crbm._study import Json, Study, example
from generator.experiments.runner import Context

ORDERS = [[3, [100, 100]], [7, [100, 100]], [7, [500, 500]], [9, [300, 300]]]
DEPTHS = [[3, [100] * depth] for depth in (1, 3, 4)]
DEFAULTS = Study(epochs=4)


def jobs(context: Context) -> list[list]:
    return ORDERS + DEPTHS


def run_job(job: list, context: Context) -> Json:
    study, (order, hidden) = context.applied_to(DEFAULTS), job
    model, error = study.trained(order=order, hidden=tuple(hidden))
    outputs, _ = study.improvised(model)
    row = {"order": order, "hidden": hidden, "error": error, **study.figures(outputs)}
    del row["points"]
    return row | ({"example": example(outputs[0])} if job in ORDERS else {})


def merge(results: list[Json], context: Context) -> Json:
    depths = [results[0], *results[len(ORDERS) :]]
    return {
        "study": context.applied_to(DEFAULTS).facts,
        "orders": results[: len(ORDERS)],
        "depths": sorted(depths, key=lambda row: len(row["hidden"])),
    }
