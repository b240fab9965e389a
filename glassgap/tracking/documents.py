"""Records and findings as the JSON files of a run, in this format and in earlier ones."""

import json
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from glassgap.records import Findings, Record

# pydantic would write an undefined score as null, and then refuse to read it. It takes settings
# for a plain dataclass only through a type around it.
_CONFIG = ConfigDict(ser_json_inf_nan="constants", defer_build=True)
_RECORD: TypeAdapter[Any] = TypeAdapter(Record | None, config=_CONFIG)
_FINDINGS: TypeAdapter[Any] = TypeAdapter(Findings | None, config=_CONFIG)


def dump_record(record: Record) -> bytes:
    return _RECORD.dump_json(record)


def parse_record(text: bytes) -> Record:
    return _RECORD.validate_json(text)


def dump_findings(findings: Findings) -> bytes:
    return _FINDINGS.dump_json(findings)


def parse_findings(text: bytes, format_version: str) -> Findings:
    """Read ``findings.json``, as written under its run's ``glassgap.format_version``."""
    if format_version == "1":
        text = json.dumps(_from_version_1(json.loads(text))).encode()
    return _FINDINGS.validate_json(text)


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 always judged on a holdout, and stored each small winner's verdict."""
    assessment = old.pop("assessment")
    metrics = {record["entry"]: record["metrics"] for record in old["records"]}

    def with_recommended(by_role: dict[str, Any]) -> dict[str, Any]:
        preferred = by_role.get(old["preferred"])
        return by_role | ({"recommended": preferred} if preferred else {})

    scores = {
        role: {k.removeprefix("test_"): v for k, v in metrics[entry].items() if k[:5] == "test_"}
        for role, entry in old["winners"].items()
    }
    gaps = with_recommended(
        {
            role: {"value": verdict["gap"]} | {k: verdict[k] for k in ("low", "high", "method")}
            for role, verdict in assessment["verdicts"].items()
        }
    )
    # Under --repeats, the first seed's own verdicts were overwritten by the pooled ones.
    pooled = {subject: gap for subject, gap in gaps.items() if "resampled" in gap["method"]}
    design = {name: old.pop(name) for name in ("split", "train_rows", "test_rows")}
    return {
        "profile": old.pop("account"),
        "design": design | {"kind": "holdout"},
        "pooled": pooled,
        "evaluation": {
            "scores": with_recommended(scores),
            "gaps": {subject: gap for subject, gap in gaps.items() if subject not in pooled},
            "diagnostics": with_recommended(assessment["diagnostics"]),
            "constant_score": assessment["constant_score"],
            "beats_constant": assessment["beats_constant"],
        },
    } | old
