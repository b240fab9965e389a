"""Why this model and this cut-off, and what was measured on what."""

from glassgap.evaluation.scorers import SCORERS
from glassgap.readable import Model, Partition, PointsTable, Scorecard
from glassgap.readable.decimals import spell
from glassgap.readable.wording import printable
from glassgap.records import SMALL_ROLES, Estimate, Findings, Record
from glassgap.report import phrases
from glassgap.report.phrases import counted, score, span
from glassgap.settings import Settings


def why_chosen(findings: Findings, subject: str = "") -> str:
    """Give the reason for the recommendation, calling the model ``subject`` or by its entry."""
    if (chosen := findings.recommended) is None:
        return ""
    rivals = [
        record
        for record in findings.records
        if record.role in SMALL_ROLES and record.status == "FINISHED" and record is not chosen
    ]
    if findings.choice.reason != "merit":
        is_table = isinstance(chosen.load(), PointsTable)
        rivals = [r for r in rivals if isinstance(r.load(), PointsTable) == is_table]
    own = chosen.metrics["cv_score"]
    ahead = [record for record in rivals if record.metrics["cv_score"] > own]
    subject = subject or printable(chosen.entry)
    reason = f"{subject} is recommended because {_reason(findings, bool(ahead))}."
    if not ahead:
        return reason
    top = max(ahead, key=lambda record: record.metrics["cv_score"])
    return (
        f"{reason} {printable(top.entry)} has a higher validation {phrases.metric_name(findings)} "
        f"({score(top.metrics['cv_score'], 4)} against {score(own, 4)}), but "
        f"{_passed_over(findings, chosen, top)}."
    )


def _reason(findings: Findings, outscored: bool) -> str:
    choice, metric = findings.choice, phrases.metric_name(findings)
    rival, lead = printable(choice.rival), choice.lead
    if choice.reason == "constraints":
        return "the columns file asks for variables or bins, which only a points table honours"
    if choice.reason == "merit" or lead is None:
        if outscored:
            return "it comes first on validation once near ties go to the simpler, steadier model"
        return f"no readable model has a higher validation {metric}"
    if choice.reason == "clearly_better":
        return (
            f"it clearly beats the best points table ({rival}) on validation, by "
            f"{score(lead.value)} {metric} (95% interval {span(lead)})"
        )
    doubt = "is too little to matter" if lead.low > 0 else "could be chance"
    standing = f"{score(lead.value)} {metric} ahead, which {doubt}"
    if lead.value <= 0:
        lead = Estimate(-lead.value, -lead.high, -lead.low)
        standing = f"{score(lead.value)} {metric} behind"
    return (
        "a points table is the easiest shape to check, and no other shape is clearly better: on "
        f"validation its rival {rival} is {standing} (95% interval {span(lead)})"
    )


def _passed_over(findings: Findings, chosen: Record, other: Record) -> str:
    """Say why a model with a higher validation score lost, in figures that the page shows."""
    own, theirs = chosen.metrics, other.metrics
    if findings.champion and other.role == "surrogate" and other is not findings.winner(other.role):
        return "of the surrogates of your model only the most faithful competes"
    flaws = []
    if theirs["conditions"] > own["conditions"]:
        flaws.append(
            f"has more conditions ({theirs['conditions']:g} against {own['conditions']:g})"
        )
    if theirs["cv_roc_auc"] < own["cv_roc_auc"]:
        areas = f"{score(theirs['cv_roc_auc'], 4)} against {score(own['cv_roc_auc'], 4)}"
        flaws.append(f"ranks the rows worse (ROC AUC {areas})")
    merits = f"its merit is {score(theirs['cv_merit'], 4)} against {score(own['cv_merit'], 4)}"
    if not flaws:
        return merits
    # The merit of a champion's surrogate rests on fidelity, and so cannot be set beside another.
    return f"it {' and '.join(flaws)}" + ("" if findings.champion else f", so {merits}")


def constraints_cost(findings: Findings) -> str:
    """Say what the columns file's constraints cost a points table; empty if there are none."""
    finished = [record for record in findings.records if record.status == "FINISHED"]
    free = next((r for r in finished if r.entry == findings.without_constraints), None)
    # The unconstrained entry copies the first white box of its model, so only they differ by that.
    twins = (r for r in finished if free and (r.role, r.model) == ("white_box", free.model))
    if not (free and (held := next(twins, points_table(findings)))):
        return ""
    metric, test = phrases.metric_name(findings), f"test_{findings.metric}"
    cost = free.metrics[test] - held.metrics[test]
    amount = f"{score(cost)} of" if float(score(cost)) > 0 else "nothing in"
    return (
        f"The constraints in your columns file cost {amount} {metric} on the test rows: "
        f"{printable(held.entry)} scores {score(held.metrics[test])} with them and "
        f"{score(free.metrics[test])} without. On validation it is "
        f"{score(held.metrics['cv_score'])} and {score(free.metrics['cv_score'])}."
    )


def points_table(findings: Findings) -> Record | None:
    """Return the recommended model if it is a points table, or else the one that it beat."""
    if findings.choice.reason == "clearly_better":
        return findings.record(findings.choice.rival)
    chosen = findings.recommended
    return chosen if chosen and isinstance(chosen.load(), PointsTable) else None


def has_interactions(model: Model) -> bool:
    """Tell whether the effect of one variable can depend on another."""
    if isinstance(model, Scorecard):
        return any(len({c.column.name for c in term.conditions}) > 1 for term in model.terms)
    return isinstance(model, Partition) and len(model.columns) > 1


def how_cutoff_was_chosen(findings: Findings, model: Model) -> str:
    """Explain a two-class model's cut-off."""
    start = f"The cut-off {spell(model.cutoff)}"
    rule, scorer = Settings(cutoff=findings.cutoff_rule).cutoff, SCORERS[findings.metric]  # type: ignore[arg-type]
    on = "on the validation rows (out of fold)"
    if rule is None and model.cutoff == 0.5:
        return f"{start} predicts the likelier class. --cutoff sets another rule."
    if rule is None:
        aim = "sum of sensitivity and specificity" if scorer.goal == "ranking" else scorer.title
        return f"{start} gave the best {aim} {on}. --cutoff sets another rule."
    if rule.kind == "probability":
        return f"{start} is the one that you set."
    if rule.kind == "cost":
        return f"{start} is the cheapest if a missed event costs {rule.value:g} false alarms."
    if rule.kind == "share":
        return f"{start} came nearest to flagging {100 * rule.value:g}% of the validation rows."
    return f"{start} reached a {rule.kind} of at least {rule.value:g} {on}."


def what_was_measured(findings: Findings) -> str:
    """Say which rows made the models, and which judged them."""
    design = findings.design
    train, test = counted(design.train_rows, "row"), counted(design.test_rows, "row")
    if design.kind == "holdout":
        return f"The models were chosen and fitted on {train}, and judged on {test} held out."
    if design.kind == "test_file":
        return (
            f"The models were chosen and fitted on {train}, and judged on the test file's {test}."
        )
    if design.kind == "refit":
        judged = f"the whole selection was repeated without {test}, and judged on those"
    else:
        judged = (
            f"the whole selection was repeated {design.outer_folds} times, each time without one "
            f"part of the rows and judged on that part ({test} in all)"
        )
    return (
        f"The models shown were chosen and fitted on all {train}. For the test scores, {judged}. "
        "So the verdict is about the winners of that selection, and need not match the shown "
        "entry's own line among the candidates."
    )
