"""The pitches for a plan, by Gibbs sampling."""

import numpy as np
import torch

from generator.compose.crbm import roles
from generator.compose.crbm.model import Model, improvise
from generator.compose.crbm.network import Chain
from generator.compose.crbm.penalties import prices
from generator.compose.crbm.plan import Plan
from generator.compose.crbm.training_data import pitches_of
from generator.compose.crbm.units import Choice

TRIED, KEPT = 12, 3


@torch.inference_mode()
def sample(model: Model, plan: Plan, seed: int, count: int, guarded: bool) -> np.ndarray:
    """`count` melodies at once, as (count, notes) pitches.

    Unguarded, they are independent samples. Guarded, the guards' prices join the energy; after
    each bar only the few that have paid least go on, and the best comes first. Choosing the
    likeliest instead would leave little but scales.
    """
    notes = plan.piece.voices[0]
    outline = roles.outline(plan.piece, plan.harmonies, model.settings.chords)
    melodies = np.tile(pitches_of(plan.piece), (count, 1))
    chain, merit = Chain(model, count, torch.Generator().manual_seed(seed)), torch.zeros(count)
    bar_ends = {bar.end for bar in plan.piece.bars}
    for at, note in enumerate(notes):
        patterns, context = roles.choices(melodies, outline, np.array([at]))
        biases = chain.biases(torch.from_numpy(context))
        if at < plan.given:
            frame = roles.switched_on(patterns[:, note.pitch - roles.LOWEST], roles.WIDTH)
            chain.hear(torch.from_numpy(frame), biases)
            continue
        price = torch.from_numpy(prices(plan, melodies, at)).float() if guarded else torch.zeros(1)
        choice = Choice(torch.from_numpy(patterns), price)
        chain.extend(chain.draw(biases, choice, model.settings.gibbs_steps))
        melodies[:, at] = roles.PITCHES[choice.chosen.numpy()]
        if guarded:
            merit -= price[choice.rows, choice.chosen]
            if note.end in bar_ends:
                best = merit.argsort(descending=True, stable=True)[choice.rows % KEPT]
                chain.keep(best)
                melodies, merit = melodies[best.numpy()], merit[best]
    return melodies


def sample_as_in_the_paper(model: Model, plan: Plan, seed: int) -> np.ndarray:
    """A machine with one of the paper's encodings knows no plan, so its notes are laid on one.

    It starts from the primer or the tonic chord. Notes off the cello move by octaves, and the
    last becomes the nearest tonic.
    """
    pitches, tonic = pitches_of(plan.piece), plan.piece.key.pitch_class
    given = pitches[: plan.given]
    start = given if plan.given else 48 + np.array(plan.harmonies[-1].triad)
    made = improvise(model, start[None], len(pitches) - plan.given, seed)[0][0]
    made[-1] = made[-2] + (tonic - made[-2] + 6) % 12 - 6
    return np.concatenate([given, roles.folded(made)])
