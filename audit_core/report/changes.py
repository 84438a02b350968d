"""What differs between two results, as tables."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.config import AuditConfig
from audit_core.dataset.coding import plain_band
from audit_core.dataset.column_groups import band_names
from audit_core.group import Group
from audit_core.measures.metrics import EER, FAILURE_TO_ACQUIRE, METRICS, NO_ANSWER
from audit_core.report.config_file import settings_to_repeat
from audit_core.report.views import numbers
from audit_core.results.result import Result
from audit_core.stats.differences import mover
from audit_core.stats.intervals import stretched

WORSE, BETTER, UNCHANGED, UNDEFINED = "worse", "better", "unchanged", "undefined"
MAYBE_WORSE, MAYBE_BETTER = "worse, within chance", "better, within chance"
_FALSE_ALARMS = 0.05
_KEYS = ["model", "metric", "group"]
_COMPARED = [EER.name, *(name for name, metric in METRICS.items() if metric.judged)]
_SILENCES = (NO_ANSWER.name, FAILURE_TO_ACQUIRE.name)
_RATE_COLUMNS = [*_KEYS, "estimate", "low", "high", "people"]


def model_names(result: Result) -> list[str]:
    return list(dict.fromkeys(_table(result, "rates", ["model"])["model"]))


def pair_models(old: Result, new: Result) -> dict[str, str]:
    """Old name to new. Two lone models are a pair whatever they are called."""
    before, after = model_names(old), model_names(new)
    if len(before) == len(after) == 1:
        return {before[0]: after[0]}
    return {name: name for name in before if name in after}


def rate_changes(old: Result, new: Result) -> pd.DataFrame:
    """Each judged rate and EER of both results, with limits for new − old that hold all at once.

    Saved results hold no people to pair, so the two are taken to be independent. When they share
    people, the limits are wider than they need be.
    """
    before, after = (
        rates[rates["metric"].isin(_COMPARED)]
        for rates in paired_rows(old, new, "rates", _RATE_COLUMNS)
    )
    before, after = _with_silences(old, before, after), _with_silences(new, after, before)
    both = after.merge(before, on=_KEYS, suffixes=("", "_old"))
    now, then = numbers(both["estimate"]), numbers(both["estimate_old"])
    difference = now - then
    tests = max(int(np.isfinite(difference).sum()), 1)
    low, high = mover(_widened(both, "", tests), _widened(both, "_old", tests))
    harm = np.array([1 if METRICS[name].higher_is_worse else -1 for name in both["metric"]])
    worse, clear = harm * difference > 0, (low > 0) | (high < 0)
    same = np.isclose(now, then, rtol=1e-9, atol=0)
    change = np.select(
        [np.isnan(difference), same, clear & worse, clear, worse],
        [UNDEFINED, UNCHANGED, WORSE, BETTER, MAYBE_WORSE],
        MAYBE_BETTER,
    )
    return both[_KEYS].assign(
        old=then,
        new=now,
        difference=difference,
        low=low,
        high=high,
        change=change,
        people=both["people"],
        old_people=both["people_old"],
    )


def _with_silences(result: Result, own: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """A model that answered every row has no such rate: it is 0, where the other result has one."""
    if "answers" not in result.tables:  # 0.1.0 left unanswered rows out
        return own
    headcount, models = _people(result), set(own["model"])
    stated = set(zip(own["model"], own["metric"], strict=True))
    rows = [
        (model, metric, group, 0.0, 0.0, 1 - (_FALSE_ALARMS / 2) ** (1 / count), count)
        for model, metric, group in other.loc[other["metric"].isin(_SILENCES), _KEYS].to_numpy()
        if model in models and (model, metric) not in stated and (count := headcount.get(group))
    ]
    return pd.concat([own, pd.DataFrame(rows, columns=_RATE_COLUMNS, dtype=object)])


def group_changes(old: Result, new: Result) -> pd.DataFrame:
    """Groups that were added, are gone, or have another number of people."""
    before, after = _people(old), _people(new)
    rows = []
    for group in after | before:
        was, now = before.get(group, 0), after.get(group, 0)
        if was != now:
            change = "gone" if not now else "added" if not was else "more" if now > was else "fewer"
            rows.append((group, was, now, change))
    rows.sort(key=lambda row: row[-1] not in ("gone", "added"))
    return pd.DataFrame(rows, columns=["group", "old_people", "new_people", "change"])


def setting_changes(old: Result, new: Result) -> pd.DataFrame:
    before, after = _settings(old), _settings(new)
    rows = [
        (name, _setting_text(before.get(name)), _setting_text(after.get(name)))
        for name in after | before
        if before.get(name) != after.get(name)
    ]
    return pd.DataFrame(rows, columns=["setting", "old", "new"])


def _table(result: Result, name: str, columns: list[str]) -> pd.DataFrame:
    table = result.tables.get(name)
    if table is None or table.empty:
        return pd.DataFrame(columns=columns)
    table = table.reindex(columns=columns)
    if "group" in columns and (bins := result.config.get("bins")):
        # Evenfold 0.1.0 wrote `40-60` for `40 to <60`.
        names = {c: {plain_band(n): n for n in band_names(e)} for c, e in bins.items() if e}
        groups = [
            Group({c: names.get(c, {}).get(plain_band(v), v) for c, v in group.items()})
            for group in table["group"]
        ]
        table["group"] = pd.Series(groups, table.index, dtype=object)
    return table


def paired_rows(
    old: Result, new: Result, name: str, columns: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both results' rows for the paired models, under the new names."""
    pairs = pair_models(old, new)
    before, after = _table(old, name, columns), _table(new, name, columns)
    before = before[before["model"].isin(pairs)]
    after = after[after["model"].isin(pairs.values())]
    return before.assign(model=before["model"].map(pairs)).astype(object), after.astype(object)


def _widened(rates: pd.DataFrame, suffix: str, tests: int) -> tuple[Floats, Floats, Floats]:
    """The saved limits at their Bonferroni level."""
    value, low, high, people = (numbers(rates[name + suffix]) for name in _RATE_COLUMNS[3:])
    is_rate = np.array([METRICS[name].kind == "rate" for name in rates["metric"]], dtype=bool)
    low, high = stretched(value, low, high, people, 1 - _FALSE_ALARMS / tests)
    return value, np.where(is_rate, low.clip(0), low), np.where(is_rate, high.clip(None, 1), high)


def _people(result: Result) -> dict[Any, float]:
    table = _table(result, "representation", ["group", "people"])
    return dict(zip(table["group"], np.nan_to_num(numbers(table["people"])).tolist(), strict=True))


def _settings(result: Result) -> dict[str, Any]:
    files = [f"{file['name']} ({file['sha256'][:8]})" for file in result.input["files"]]
    versions = result.provenance["versions"]
    # A result from before a setting existed was made as its default makes one.
    config = AuditConfig().model_dump(mode="json") | dict(settings_to_repeat(result))
    return {"input": files, **config, **{f"{n} version": v for n, v in versions.items()}}


def _setting_text(value: Any) -> str:
    if value in (None, [], {}):
        return "not set"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return (
        json.dumps(value, ensure_ascii=False) if isinstance(value, Mapping | bool) else str(value)
    )
