"""Which datasets are behind the findings, and what is missing?"""

import pandas as pd

from glassgap.records import GAPS
from glassgap.report.section import Section, Table
from glassgap.report.wording import count, left_out, names
from glassgap.stats.scores import KEY, Scores


def omissions(scores: Scores) -> Section | None:
    """Say what gave no score and why, or give None if nothing is missing."""
    table = scores.omissions()
    if table.empty:
        return None
    whole = table[table["entry"].isna() & (table["status"] != "SKIPPED")]
    runs = table[table["entry"].notna()]
    skipped = table.loc[table["status"] == "SKIPPED", "dataset"].unique()
    parts = []
    if len(whole):
        unfinished = whole["dataset"].unique()
        parts.append(f"{count(len(unfinished), 'dataset')} did not finish ({names(unfinished)})")
    if len(runs):
        parts.append(f"{count(len(runs), 'run')} gave no score ({names(runs['entry'].unique())})")
    if len(skipped):
        parts.append(f"models were skipped on {count(len(skipped), 'dataset')}")
    return Section(
        "What was left out",
        [f"Some results are missing: {'; '.join(parts)}."],
        tables=[Table("left_out", "What is missing, and why", table, folded=len(table) > 20)],
        notes=[
            "Winners come from the runs that finished, so a missing black box can lower a cost. A "
            "comparison uses only the seeds on which all of its models have a score."
        ],
    )


def datasets(scores: Scores) -> Section:
    """List each dataset's scores and gaps, and the winners behind them."""
    table = pd.concat(
        [
            scores.datasets[["rows", "columns", "seeds"]].astype("Int64"),
            scores.by_seed.groupby("dataset").mean(),
            pd.DataFrame({name: scores.gap(name)["difference"] for name in GAPS}),
        ],
        axis=1,
    ).dropna(axis=1, how="all")
    shown = [
        *KEY,
        "role",
        "entry",
        "score",
        "size",
        "conditions",
        "fidelity",
        "cv_score",
        "cv_merit",
    ]
    rivals = scores.rivals[[*KEY, "role", "entry", "cv_merit"]].rename(
        columns={"entry": "rival", "cv_merit": "rival_cv_merit"}
    )
    winners = scores.winners[shown].merge(rivals, how="left", on=[*KEY, "role"])
    formats = {"size": "g", "conditions": "g", "cv_merit": ".4f", "rival_cv_merit": ".4f"}
    tables = [
        Table("datasets", "The winners' scores and the gaps", table.reset_index()),
        Table("winners", "The winners, each with its closest rival", winners, formats, folded=True),
    ]
    families = count(scores.datasets["family"].nunique(), "family", "families")
    related = f" in {families}" * bool(scores.datasets["family"].duplicated().any())
    findings = [f"The findings rest on {count(len(table), 'dataset')}{related}."]
    notes = left_out(scores.duplicates, "as duplicates of another dataset")
    if scores.datasets["family"].duplicated().any():
        notes.append(
            "Datasets of one family hold the same data. Friedman's and Wilcoxon's tests treat them "
            "as independent; --families-once keeps one of each."
        )
    remarked = scores.runs[scores.runs["note"].fillna("") != ""]
    if len(remarked):
        caption = "Finished runs with a note, such as a fit on a sample of the rows"
        tables.append(Table("run_notes", caption, remarked[[*KEY, "entry", "note"]], folded=True))
    return Section("Datasets", findings, tables=tables, notes=notes)
