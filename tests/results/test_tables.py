import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from audit_core.group import EVERYONE, Group
from audit_core.results.tables import named_rows, records, stacked


@given(st.lists(st.integers(0, 4), min_size=1, max_size=4).filter(any))
def test_stacked_parts_equal_a_frame_built_row_by_row(lengths):
    parts, rows = [], []
    for place, length in enumerate(lengths):
        group = Group(site=str(place)) if place else EVERYONE
        constant = {"metric": "m" * (place + 1), "group": group, "share": place / 2}
        against = [group if row % 2 else None for row in range(length)]
        parts.append(constant | {"against": against, "people": np.arange(length)})
        rows += [constant | {"against": against[row], "people": row} for row in range(length)]
    pd.testing.assert_frame_equal(stacked(parts), pd.DataFrame(rows))


def test_rows_keep_whole_numbers_whole_beside_fractions():
    table = pd.DataFrame({"people": [2**60 + 1, 3], "share": [0.5, 0.25]})
    assert records(table) == table.to_dict("records")
    assert [row.people for row in named_rows(table)] == [2**60 + 1, 3]
