"""Fit the three constants of `Backend.gelu`, by minimizing the largest error (minimax)."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

INPUTS = np.linspace(0, 6, 2001)  # the error is the same at -x, and negligible beyond 6


def largest_error(constants: np.ndarray) -> float:
    slope = np.polyval(constants[::-1], INPUTS**2)
    return abs(0.5 * INPUTS * (1 + np.tanh(INPUTS * slope)) - INPUTS * ndtr(INPUTS)).max()


if __name__ == "__main__":
    usual = [0.7978846, 0.0356774, -0.0001]  # near Hendrycks and Gimpel's (2016)
    options = {"xatol": 1e-12, "fatol": 1e-15, "maxfev": 10_000, "maxiter": 10_000}
    found = minimize(largest_error, usual, method="Nelder-Mead", options=options)
    print(
        "constants:", *(f"{value:.10f}" for value in found.x), f"\nlargest error: {found.fun:.2e}"
    )
