"""What a reader must know before trusting a verdict."""

from collections.abc import Iterator

from glassgap.readable.wording import printable, quoted
from glassgap.records import Findings
from glassgap.report import phrases
from glassgap.report.phrases import score, span


def cautions(findings: Findings) -> list[str]:
    """Return each caution as a few sentences, the gravest first."""
    checks = (_leaks, _shared_rows, _no_skill, _champion, _weak_black_box)
    return [caution for check in checks for caution in check(findings)]


def _leaks(findings: Findings) -> Iterator[str]:
    for name in findings.leaks:
        yield (
            f"The column {quoted(name)} alone predicts {quoted(findings.target)} almost "
            "perfectly, so it may leak the answer. If it is known at the time of prediction, name "
            "it in --keep; if not, in --drop."
        )


def _shared_rows(findings: Findings) -> Iterator[str]:
    """Repeat the reader's notice that a test file overlaps the training rows."""
    return (notice for notice in findings.profile.notices if "also training rows" in notice)


def _no_skill(findings: Findings) -> Iterator[str]:
    if findings.winners and not findings.evaluation.beats_constant:
        yield (
            "No model beats a constant guess by a clear margin: one answer for every row has a "
            f"test {phrases.metric_name(findings)} of {score(findings.evaluation.constant_score)}. "
            "A small gap does not make such a model useful."
        )


def _champion(findings: Findings) -> Iterator[str]:
    """Say whether the user's own model is any good, and whether its scores can be believed."""
    if findings.champion is None:
        return
    scores, lead = findings.test_scores, findings.evaluation.gaps.get("challenger")
    own_rows = "A model's scores on its own training rows are too good"
    if lead is None:
        yield f"{own_rows}. If yours learnt from these rows, the gap is overstated."
        return
    both = (
        f"{score(scores['black_box'])} against {score(scores['challenger'])} "
        f"{phrases.metric_name(findings)}; 95% interval of its lead {span(lead)}"
    )
    if findings.champion_looks_overfitted:
        yield (
            f"Your model's scores look too good: it is far ahead of glassgap's best black box "
            f"({both}). {own_rows}, and would overstate the gap. Judge it on rows that it has "
            "never seen."
        )
        return
    if lead.high < 0:
        standing = f"is clearly worse than glassgap's best black box ({both}), so it is a low bar"
    elif lead.low > 0:
        standing = f"is ahead of glassgap's best black box ({both})"
    else:
        standing = f"cannot be told apart from glassgap's best black box ({both})"
    yield f"Your model {standing}. {own_rows}, so make sure that it never saw these."


def _weak_black_box(findings: Findings) -> Iterator[str]:
    """Name a model that shows our black box to be a low bar. A champion's is judged above."""
    black_box = findings.winner("black_box")
    if black_box is None or findings.champion:
        return
    metric, ours = phrases.metric_name(findings), black_box.metrics.get("cv_score", 1.0)
    gaps = dict(findings.entry_gaps)
    if findings.recommended and "recommended" in findings.evaluation.gaps:
        gaps[findings.recommended.entry] = findings.evaluation.gaps["recommended"]
    ahead = {entry: gap for entry, gap in gaps.items() if gap.high < 0}
    others = {
        record.entry: record.metrics["cv_score"]
        for record in findings.records
        if record.role == "other" and record.metrics.get("cv_score", 0) - ours > findings.tolerance
    }
    if ahead:
        entry = min(ahead, key=lambda entry: ahead[entry].value)
        sign = f"clearly beats it, by {score(-ahead[entry].value)} {metric} on the test rows"
    elif others:
        entry = max(others, key=others.__getitem__)
        sign = f"has a validation {metric} of {score(others[entry])} against its {score(ours)}"
    else:
        return
    yield (
        f"The black box may be weak, so the gap may understate the cost: {printable(entry)} {sign}."
    )
