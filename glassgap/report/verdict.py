"""The verdict in words: the one wording that the terminal, the page and MLflow all use."""

import shlex
from dataclasses import dataclass

from glassgap.readable.decimals import significant, spell
from glassgap.readable.wording import printable, quoted
from glassgap.records import Findings, Record, Verdict
from glassgap.report import phrases
from glassgap.report.cautions import cautions
from glassgap.report.phrases import score


@dataclass(frozen=True)
class VerdictText:
    """A verdict's sentences; those that do not apply are empty.

    Attributes
    ----------
    ruling : str
        A few words, which also say if a black box failed.
    cost : str
        What readability can cost, as a clause that follows the ruling.
    evidence : str
        The scores and the interval behind that.
    """

    ruling: str
    cost: str
    evidence: str = ""
    more_rows: str = ""
    failures: str = ""

    def __str__(self) -> str:
        rest = (self.cost, self.evidence, self.more_rows, self.failures)
        return f"{self.ruling}: {' '.join(filter(None, rest))}"


def headline(findings: Findings) -> list[str]:
    """Return the verdict on the recommended model, and then each caution about it."""
    return [str(verdict_text(findings)), *cautions(findings)]


def verdict_sentence(findings: Findings, entry: str | None = None) -> str:
    """Word the verdict on an entry's model, by default the recommended one."""
    return str(verdict_text(findings, entry))


def verdict_text(findings: Findings, entry: str | None = None) -> VerdictText:
    """Word the verdict on an entry's model, in parts that a page can lay out."""
    record = findings.record(entry) if entry else findings.recommended
    if record is None or record.readable is None:
        return VerdictText("No verdict", "no readable model finished.")
    metric, own = phrases.metric_name(findings), _test_score(findings, record)
    name = phrases.shape(record.load())
    if name != record.entry.replace("_", " "):
        name += f" ({printable(record.entry)})"
    failed = [r.entry for r in findings.failures if r.role == "black_box"]
    if (verdict := findings.verdict_on(record.entry)) is None:
        cause = "it was not held against a black box"
        if "black_box" not in findings.winners:
            cause = "no black box finished to hold it against"
        failures = f"{phrases.listed(failed)} failed." if failed else ""
        return VerdictText(
            "No verdict",
            f"the {name} scores {score(own)} {metric}, but {cause}.",
            failures=failures,
        )
    gap, low, high = figures(verdict, findings.tolerance)
    pooled = findings.pooled and record.entry in findings.winners.values()
    rows = "the test rows" if findings.champion else "rows that neither had seen"
    return VerdictText(
        ruling=verdict.ruling.capitalize() + (", though a black box failed" if failed else ""),
        cost=_cost(verdict, metric, findings.tolerance),
        evidence=(
            f"On {rows}, the {name} scores {score(own)} and "
            f"{phrases.benchmark(findings)} {score(findings.test_scores['black_box'])}. "
            f"The {'mean gap over the repeats' if pooled else 'gap'} is {gap} "
            f"(95% interval {low} to {high})."
        ),
        more_rows=_more_rows(findings, verdict),
        failures=(
            f"The black box{'es' * (len(failed) > 1)} {phrases.listed(failed)} failed, and might "
            "have scored higher, so the cost may be larger."
            if failed
            else ""
        ),
    )


def figures(verdict: Verdict, tolerance: float) -> list[str]:
    """Print the gap and its bounds, with the digits that show their side of the tolerance."""
    bounds = (verdict.low, verdict.high)
    digits = 3
    while digits < 9 and any((round(x, digits) > tolerance) != (x > tolerance) for x in bounds):
        digits += 1
    return [score(x, digits) for x in (verdict.gap, *bounds)]


def next_step(findings: Findings) -> tuple[str, str]:
    """Say what to do about the verdict, and give the command that ships the model, if it should."""
    verdict = findings.verdicts.get("recommended")
    ship = f"glassgap register {shlex.quote(printable(findings.dataset))} --name NAME"
    if findings.leaks:
        columns = phrases.listed(map(quoted, findings.leaks))
        return f"Find out if {columns} is known in time, then rerun with --keep or --drop.", ""
    if findings.recommended is None or verdict is None or verdict.failed:
        return "Put right what failed, and run the same command again.", ""
    if not findings.evaluation.beats_constant:
        return "Use none of these models yet. Look for more rows, or for more telling columns.", ""
    _, low, high = figures(verdict, findings.tolerance)
    if verdict.ruling == "good enough":
        return "Have someone who knows the field read every line of it, then register it.", ship
    if verdict.ruling == "not good enough":
        return (
            f"Keep the black box, or try a larger --max-size. If being readable is worth {low} to "
            f"{high} to you, register this model.",
            ship,
        )
    otherwise = "gather more rows" if verdict.more_rows else "try a larger --max-size"
    return f"If you can accept losing up to {high}, register it. If not, {otherwise}.", ship


def _test_score(findings: Findings, record: Record) -> float:
    """Give the score that the entry's verdict rests on: its role's, if it is a winner."""
    scores = findings.test_scores
    if record is findings.recommended and "recommended" in scores:
        return scores["recommended"]
    if findings.winners.get(record.role) == record.entry and record.role in scores:
        return scores[record.role]
    return record.metrics[f"test_{findings.metric}"]


def _cost(verdict: Verdict, metric: str, tolerance: float) -> str:
    _, low, high = figures(verdict, tolerance)
    limit = f"the tolerance of {spell(tolerance)}"
    most = f"readability costs at most {high} of {metric}"
    if verdict.ruling == "check this column first":
        return f"a column may give the answer away, so the gap is not yet held against {limit}."
    if verdict.ruling == "not good enough":
        return f"readability costs at least {low} and at most {high} of {metric}, beyond {limit}."
    if verdict.ruling == "good enough" and float(high) < 0:
        ahead = f"the readable model is ahead by at least {high[1:]} of {metric}"
        return f"readability costs nothing, since {ahead} (a gap of at most {high})."
    if verdict.ruling == "good enough":
        return f"{most}, within {limit}."
    least = f"as little as {low}" if float(low) > 0 else "nothing"
    return f"{most}, which is beyond {limit}, but it may cost {least}."


def _more_rows(findings: Findings, verdict: Verdict) -> str:
    if verdict.ruling != "too little data to tell":
        return ""
    if verdict.more_rows is None:
        if verdict.high - verdict.low >= 1:
            return "There are too few rows to say how many more would settle it."
        return "The gap is so near the tolerance that no likely number of rows would settle it."
    kind = "test rows" if findings.design.kind == "test_file" else "rows"
    events = ""
    if rows := findings.evaluation.class_rows:
        rarest = rows.index(min(rows))
        expected = max(significant(verdict.more_rows * rows[rarest] / sum(rows), 2), 1)
        label = phrases.outcome(findings.target, findings.classes[rarest])
        events = f" ({expected:,.0f} of them with {label})"
    more = f"{verdict.more_rows:,} more {kind}{events}"
    return f"If the gap stays as it is, about {more} would settle it."
