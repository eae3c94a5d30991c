"""The paper's study of order 3, 7 and 9, and a stack deeper than its two layers."""

from generator.evaluation.experiments.crbm._study import CrbmStudy, Json, example
from generator.evaluation.experiments.runner import ExperimentContext

# Each order with its layers' sizes. All use the piano roll, as does "Pitch" in the table.
SHAPES = [[3, [100]], [7, [100]], [7, [500]], [9, [300]], [3, [100, 100, 100]]]


def jobs(context: ExperimentContext) -> list[list]:
    return SHAPES


def run_job(job: list, context: ExperimentContext) -> Json:
    study, (order, hidden) = context.applied_to(CrbmStudy()), job
    model, error = study.trained(order=order, hidden=tuple(hidden))
    outputs, _ = study.continuations(model)
    row = {"order": order, "hidden": hidden, "error": error, **study.figures(outputs)}
    del row["points"]
    return row | {"example": example(outputs[0])}


def merge(results: list[Json], context: ExperimentContext) -> Json:
    return {"study": context.applied_to(CrbmStudy()).facts, "rows": results}
