import json
import re
from urllib.parse import unquote

import pytest

from glassgap.tracking import load_findings
from tests.made_up import loans
from tests.support import glassgap, write_recipe

NAMES = ["north #1", "Łódź 100%"]


def test_the_report_on_a_folder_links_both_ways_and_agrees_with_each_page(workdir):
    (workdir / "tables").mkdir()
    for seed, name in enumerate(NAMES):
        loans(300, seed).to_csv(workdir / "tables" / f"{name}.csv", index=False)
    index = "name\ttarget\n" + "".join(f"{name}\tdefault\n" for name in NAMES)
    (workdir / "tables" / "index.tsv").write_text(index, encoding="utf-8")
    glassgap("run", "tables", "--recipe", write_recipe(workdir, folds=3), "--jobs", 1)
    glassgap("report", "--metric", "accuracy")

    report = workdir / "report"
    tables = json.loads((report / "summary.json").read_text(encoding="utf-8"))["tables"]
    scores, verdicts = ({r["dataset"]: r for r in tables[t]} for t in ("datasets", "verdicts"))
    page = (report / "report.html").read_text(encoding="utf-8")
    for name in NAMES:
        findings = load_findings(name)
        for role in ("black_box", "white_box", "surrogate"):
            assert scores[name][role] == pytest.approx(findings.evaluation.scores[role]["accuracy"])
        verdict = findings.verdicts["recommended"]
        assert (verdicts[name]["verdict"], verdicts[name]["high"]) == (verdict.ruling, verdict.high)
        [link] = set(re.findall(f'href="([^"#]+)">{name}</a>', page))
        assert 'href="../report.html"' in (report / unquote(link)).read_text(encoding="utf-8")
