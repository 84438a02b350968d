import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from audit_core.group import Group
from audit_core.report.colours import MUTED
from audit_core.report.images import chart_images
from audit_core.report.plot.marks import Bars, Room
from audit_core.report.views import worse_off
from audit_core.results.blocks import Axis
from tests.report.builders import audit_of, frame_for, site_rates
from tests.report.test_plot import marks, names, plot_of

SITES = [f"s{n:02}" for n in range(60)]


def flagged(*sites):
    return frozenset(Group(site=site) for site in sites)


def test_a_crowd_of_rows_keeps_both_ends_in_their_own_order():
    frame = site_rates("abcdefg", estimate=[0.4, 0.4, 0.7, 0.1, 0.5, 0.2, 0.6, 0.3])
    plot = plot_of("dots", frame, room=Room(categories=5))
    assert names(plot.y.ticks) == ["everyone", "b", "c", "e", "f"]
    assert plot.omission == plot.remark == "Only 5 of 8 are drawn: the highest and lowest."


def test_a_tiny_group_or_an_undefined_rate_takes_no_extreme_place():
    frame = site_rates("abcde", estimate=[0.3, 1, np.nan, 0.2, 0.3, 0.4], people=[99, 1, *[20] * 4])
    plot = plot_of("dots", frame, room=Room(categories=3))
    assert names(plot.y.ticks) == ["everyone", "c", "e"]
    assert "tiny groups last" in plot.omission


def test_the_smallest_group_stays_in_a_chart_of_sizes():
    frame = site_rates("abcd", people=[91, 20, 1, 30, 40])
    plot = plot_of("bars", frame, room=Room(categories=3), x=Axis(column="people", format="count"))
    assert names(plot.y.ticks) == ["everyone", "b", "d"]


def test_a_group_with_a_gap_in_another_measure_stays():
    plot = plot_of("dots", site_rates("abcdefg"), room=Room(categories=4, worse_off=flagged("d")))
    assert names(plot.y.ticks) == ["everyone", "a", "d", "g"]
    assert "those with a gap, then" in plot.omission


def test_gaps_that_do_not_fit_are_counted_and_the_worse_side_goes_first():
    frame = site_rates("abcde", verdict=[None, *["gap"] * 5])
    plot = plot_of("dots", frame, room=Room(categories=3, worse_off=flagged("b", "c")))
    assert names(plot.y.ticks) == ["everyone", "b", "c"]
    assert "3 more did not fit" in plot.omission


def test_stacked_rows_keep_the_most_unusual_mix():
    shares = {"a": 0.5, "b": 0.9, "c": 0.55, "d": 0.45, "e": 0.2}
    rows = [(step, "x", share) for step, share in shares.items()]
    rows += [(step, "y", 1 - share) for step, share in shares.items()]
    frame = pd.DataFrame(rows, columns=["step", "group", "estimate"])
    assert names(plot_of("stacked", frame, room=Room(categories=2)).y.ticks) == ["b", "e"]


def test_the_small_parts_of_a_stacked_bar_turn_grey_and_keep_their_length_and_name():
    frame = site_rates("abcd", step=1, estimate=[0.1, 0.05, 0.4, 0.15, 0.3]).iloc[1:]
    plot = plot_of("stacked", frame, room=Room(series=3, kept_series=2))
    assert [entry.name for entry in plot.legend] == ["b", "d", "the others"]
    others = marks(plot, Bars)[-1]
    assert (others.colour, [lines[0] for lines in others.hovers]) == (
        MUTED,
        ["site = a", "site = c"],
    )
    assert [*others.base, *others.x] == pytest.approx([0.7, 0.75, 0.75, 0.9])


def test_a_crowd_of_lines_keeps_gaps_and_the_largest_each_in_its_own_colour():
    frame = frame_for("lines", SITES)
    frame["people"] = np.repeat([5000, *range(10, 70)], 5)
    same = {Group(site=site): "#0072b2" for site in SITES}
    plot = plot_of("lines", frame, same, Room(worse_off=flagged("s03")))
    assert [entry.name.split()[0] for entry in plot.legend] == ["everyone", "s03", *SITES[-8:]]
    assert len({entry.colour for entry in plot.legend}) == 10
    assert plot.omission == "Only 10 of 61 lines are drawn: those with a gap, then the largest."


@pytest.mark.parametrize("kind", ["dots", "bars", "stacked", "heatmap", "lines", "points"])
def test_fifteen_groups_and_everyone_are_drawn_whole(kind):
    assert not plot_of(kind, frame_for(kind, SITES[:15]), room=Room(categories=40)).omission


def cells(values, down, across):
    pairs = pd.MultiIndex.from_product([down, across], names=["group", "other"])
    return pairs.to_frame(index=False).assign(estimate=np.ravel(values))


def test_a_square_heat_map_keeps_both_sides_of_its_worst_mix_up():
    values = np.eye(4)
    values[1, 3], values[0, 2] = 0.4, 0.1
    plot = plot_of("heatmap", cells(values, list("abcd"), list("abcd")), room=Room(categories=2))
    assert names(plot.y.ticks) == names(plot.x.ticks) == ["b", "d"]
    assert plot.cells.values.tolist() == [[1, 0.4], [0, 1]]


def test_a_confusion_matrix_keeps_its_commonest_mistake_over_a_rare_class_s_only_row():
    rows = np.array([[0, 0, 1, 0], [0, 90, 0, 10], [0, 0, 5, 0], [0, 0, 0, 5]])
    shares = rows / rows.sum(axis=1, keepdims=True)
    frame = cells(shares, list("abcd"), list("abcd")).assign(rows=rows.ravel())
    assert names(plot_of("heatmap", frame, room=Room(categories=2)).y.ticks) == ["b", "d"]


def test_a_long_heat_map_keeps_its_least_even_rows():
    frame = cells([[9, 9], [1, 5], [2, 3], [7, 4]], list("abcd"), ["x", "y"])
    plot = plot_of("heatmap", frame, room=Room(categories=2))
    assert plot.cells.values.tolist() == [[1, 5], [7, 4]]
    assert plot.omission == "Only 2 of 4 rows are drawn: the least even."


def test_a_wide_heat_map_keeps_the_columns_of_the_groups_in_its_rows():
    a, b, c, d = (Group(site=site) for site in "abcd")
    frame = pd.DataFrame({"group": [a] * 4 + ["all"] * 4, "other": [a, b, c, d] * 2})
    frame["estimate"] = [1, 1, 1, 1, 1, 2, 5, 3]
    assert names(plot_of("heatmap", frame, room=Room(categories=2)).x.ticks) == ["a", "c"]


@pytest.mark.parametrize(("classes", "listed"), [(2, False), (11, True)])
def test_many_labels_in_the_folds_get_a_table_behind_their_chart(classes, listed):
    table = pd.DataFrame({"label": np.arange(220) % classes, "x": np.arange(220) / 7})
    audit = run_audit(table, AuditConfig(task="classify", label="label"))
    assert ("The rows of each label in each fold" in audit.to_html()) == listed


def test_the_report_and_the_images_say_what_they_leave_out():
    audit = audit_of(dict.fromkeys(SITES, 2) | {"s31": 80}, people=100)
    assert worse_off(audit.tables["gaps"]) == flagged("s31")
    # Every site has 100 people, so only its gap in the errors can keep s31 in that chart.
    chart = audit.to_html().split("<b>People in each group</b>")[1].split("</svg>")[0]
    assert ">s31<" in chart
    assert "Only 40 of 60 are drawn: those with a gap" in chart
    assert not any(b"Only 40" in image for image in chart_images(audit).values())
