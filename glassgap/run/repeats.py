"""Pool the gaps of several seeds on one table."""

from collections.abc import Sequence

from glassgap.evaluation.intervals import resampled, reshuffled
from glassgap.records import Estimate, Findings


def pooled(seeds: Sequence[Findings]) -> dict[str, Estimate]:
    """Pool each gap of the first seed with the others'. Only each seed's own evaluation counts."""
    design, found = seeds[0].design, {}
    for subject in seeds[0].evaluation.gaps:
        gaps = [seed.evaluation.gaps[subject] for seed in seeds if subject in seed.evaluation.gaps]
        if design.kind == "cross_fit":
            found[subject] = reshuffled(gaps)
        else:
            found[subject] = resampled(gaps, design.test_rows / design.rows)
    return found
