"""Fit the bins of the chosen variables, together, to the reference model's probabilities."""

from collections.abc import Sequence

import numpy as np

from glassgap.learners.points_table.binning import Binner, Steps
from glassgap.learners.points_table.design import Design
from glassgap.learners.points_table.reference import Reference
from glassgap.readable.cells import Floats
from glassgap.readable.logit import softmax

MAX_ROUNDS = 10
#: The fit has settled once a round saves less than this share of what the reference saves.
TOLERANCE = 0.005


def project(
    binners: Sequence[Binner], start: Sequence[Floats], reference: Reference
) -> tuple[Floats, list[Steps]]:
    """Return the intercepts and each variable's steps.

    Each round takes a quadratic approximation of the log loss, and then rebins one variable at a
    time with the others held. Every constraint therefore holds after every step.
    """
    targets, weights = reference.probabilities, reference.weights
    design, outputs = Design([binner.variable for binner in binners], len(weights)), len(targets)
    coefficients = np.hstack([np.zeros((outputs, 1)), *start])
    # Beyond two classes the curvature leaves out that classes compete, so full steps overshoot.
    caution = 1.0 if outputs == 1 else 1.5
    # The first round is least squares on the log-odds, which needs no good starting point.
    p = targets
    wanted = np.log(p / (1 - p) if outputs == 1 else p)
    steps: list[Steps] = []
    for round_ in range(MAX_ROUNDS):
        scores = np.array([design.scores(row) for row in coefficients])
        if round_:
            p = softmax(scores.T).T[-outputs:]
        # Where the fit is surer than its target, the target's curvature keeps the step short.
        curvature = caution * weights * np.maximum(p * (1 - p), targets * (1 - targets) / 4)
        residuals = weights * (targets - p) if round_ else curvature * (wanted - scores)
        grams = np.array([design.gram(row) for row in curvature])
        gradient = np.array([design.sums(row) for row in residuals])
        diagonal = np.einsum("kii->ki", grams)
        shift = gradient[:, :1] / diagonal[:, :1]
        coefficients[:, :1] += shift
        gradient -= shift * grams[:, 0]
        steps, saved = [], (shift**2 * diagonal[:, :1]).sum() / 2
        for binner, span in zip(binners, design.spans, strict=True):
            h, old = diagonal[:, span], coefficients[:, span]
            steps.append(binner.steps(gradient[:, span] + h * old, h))
            change = steps[-1].values - old
            saved += (change * (gradient[:, span] - h * change / 2)).sum()
            gradient -= np.einsum("ki,kij->kj", change, grams[:, span])
            coefficients[:, span] = steps[-1].values
        if round_ and saved < TOLERANCE * reference.explained / outputs:
            break
    return coefficients[:, 0], steps
