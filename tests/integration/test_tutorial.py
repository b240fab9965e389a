"""The tutorial's commands, word for word."""

import json
import re
import subprocess

from tests.support import ROOT, csv, environment


def test_the_tutorial_goes_from_a_file_to_a_monitored_model(workdir):
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    [columns] = re.findall(r"```yaml\n(.*?)```", text, re.S)
    (workdir / "columns.yaml").write_text(columns)
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    done = subprocess.run(
        ["bash", "-ec", script], env=environment(), capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    assert "Good enough: readability costs at most" in done.stdout

    loans, answers = (csv((workdir / name).read_text()) for name in ("loans.csv", "answers.csv"))
    assert list(answers) == ["loan_id", "prediction", "probability", "reason", "points"]
    assert answers["loan_id"].equals(loans["loan_id"])
    assert answers["points"].corr(answers["probability"], "spearman") < -0.999
    late = (loans["late_payments"] > 2) & (answers["prediction"] == "yes")
    assert late.any() and answers["reason"][late].str.contains("R12 Recent arrears").all()
    assert "region" in (workdir / "report" / "report.html").read_text(encoding="utf-8")
    january = json.loads((workdir / "january" / "evaluation.json").read_text())
    assert january["score_psi"] < 0.001 and january["scores"]["roc_auc"]["low"] > 0.75
