"""Rows with equal features and different labels, and the error that they force on any model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.dataset.dataset import Dataset
from audit_core.results.wording import listed, number

_MOST_LINES = 200
_FEATURES_SHOWN = 4
COLUMNS = [
    *("set", "first_row", "features", "set_rows", "label", "row", "rows", "people", "share"),
    *("best_guess", "expected_loss", "best_guess_squared", "expected_squared_loss"),
]


@dataclass(frozen=True, eq=False)
class Conflicts:
    rows: Ints
    sets: int
    table: pd.DataFrame  # a line for each label of the sets that cost most
    error_floor: float  # under 0/1 loss, as a share of all rows
    squared_floor: float  # of the mean squared error; NaN unless the labels are numbers


def find_conflicts(data: Dataset, sets: Ints) -> Conflicts:
    """`sets` is a code that rows with equal features share, or -1."""
    assert data.label is not None
    repeated = np.flatnonzero((np.bincount(sets + 1)[sets + 1] > 1) & (sets >= 0))
    lines = pd.DataFrame({"set": sets[repeated], "code": data.label[repeated], "row": repeated})
    lines = lines[lines.groupby("set")["code"].transform("nunique") > 1]
    rows = lines["row"].to_numpy()
    lines = lines.assign(value=_as_numbers(data, rows), person=data.person[rows])
    if len(rows) == 0:
        return Conflicts(rows, 0, pd.DataFrame(columns=COLUMNS), 0.0, np.nan)

    labels = lines.groupby(["set", "code"], as_index=False).agg(
        rows=("row", "size"), row=("row", "min"), people=("person", "nunique")
    )
    commonest = labels.loc[labels.groupby("set")["rows"].idxmax()].set_index("set")
    by_set = lines.groupby("set")
    summary = pd.DataFrame(
        {
            "first": by_set["row"].min(),
            "set_rows": by_set.size(),
            "best": commonest["code"],
            "misses": by_set.size() - commonest["rows"],
            "best_guess_squared": by_set["value"].mean(),
            "expected_squared_loss": by_set["value"].var(ddof=0),
        }
    ).sort_values(["misses", "first"], ascending=[False, True])
    squared = (summary["expected_squared_loss"] * summary["set_rows"]).sum(min_count=1)

    shown = summary.head(_MOST_LINES // 2).reset_index()
    table = shown.assign(rank=shown.index + 1).merge(labels, on="set").head(_MOST_LINES)
    table = table.assign(
        set=table["rank"],
        first_row=data.row_numbers[table["first"].to_numpy()],
        row=data.row_numbers[table["row"].to_numpy()],  # the first with this label
        features=[_described(data, row) for row in table["first"]],
        label=[label_text(data, code) for code in table["code"]],
        share=table["rows"] / table["set_rows"],
        best_guess=[label_text(data, code) for code in table["best"]],
        expected_loss=table["misses"] / table["set_rows"],
    )
    return Conflicts(
        rows, len(summary), table[COLUMNS], summary["misses"].sum() / data.rows, squared / data.rows
    )


def label_text(data: Dataset, code: float) -> str:
    return data.classes[int(code)] if data.classes else f"{code:.10g}"


def _as_numbers(data: Dataset, rows: Ints) -> Floats:
    assert data.label is not None
    if not data.classes:
        return data.label[rows]
    values = np.asarray(pd.to_numeric(pd.Series(data.classes), errors="coerce"), dtype=float)
    return values[data.label[rows]] if np.isfinite(values).all() else np.full(len(rows), np.nan)


def _described(data: Dataset, row: int) -> str:
    assert data.features is not None
    pairs = zip(data.feature_names[:_FEATURES_SHOWN], data.features[row], strict=False)
    shown = [f"{name} = {'missing' if np.isnan(x) else number(x)}" for name, x in pairs]
    more = len(data.feature_names) - len(shown)
    return listed([*shown, f"{more:,} more"] if more else shown)
