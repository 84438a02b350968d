import numpy as np
import pandas as pd
import pytest

from audit_core.group import Group
from audit_core.report.colours import ON_DARK, group_colours
from audit_core.report.plot import lay_out
from audit_core.report.plot.marks import Band, Bars, Dots, Line, Room
from audit_core.report.plot.scales import ruler, wrapped
from audit_core.results.blocks import Axis
from tests.report.builders import audit_of, chart_of, frame_for, site_rates


def plot_of(kind, frame, colours=None, room=None, **changes):
    return lay_out(chart_of(kind, **changes), frame, colours or {}, room or Room())


def marks(plot, kind):
    return [mark for mark in plot.marks if isinstance(mark, kind)]


def names(ticks):
    return [" ".join(tick.lines) for tick in ticks]


def test_each_group_has_its_dot_interval_and_people():
    plot = plot_of("dots", site_rates(["007", "7"], people=[41, 40, 5]))
    assert names(plot.y.ticks) == ["everyone", "007", "7"]
    assert [tick.detail for tick in plot.y.ticks] == ["41 people", "40 people", "5 people"]
    assert marks(plot, Dots)[-1].x == pytest.approx([0.1, 0.2, 0.3])
    assert marks(plot, Line)[0].x[3:5] == pytest.approx([0.15, 0.28])


def test_a_tiny_groups_interval_is_cut_with_an_arrow():
    plot = plot_of("dots", site_rates("ab", people=[41, 40, 1], high=[0.2, 0.4, 1.0]))
    assert plot.x.end < 0.5
    assert [dots.y.tolist() for dots in marks(plot, Dots) if dots.symbol == "triangle-right"] == [
        [2]
    ]


def test_a_verdict_is_told_by_words_and_shape():
    verdicts = [None, "gap", "inconclusive", "within_tolerance"]
    plot = plot_of("dots", site_rates("abc", verdict=verdicts), note="verdict")
    assert names(plot.notes) == ["10.0%", "gap", "inconclusive", "within tolerance"]
    shapes = {y: dots.symbol for dots in marks(plot, Dots) for y in dots.y}
    assert len({shapes[1], shapes[2], shapes[3]}) == 3


def test_an_undefined_rate_has_no_dot_and_says_so():
    plot = plot_of("dots", site_rates("a", estimate=[0.1, np.nan]))
    assert marks(plot, Dots)[0].y.tolist() == [0]
    assert names(plot.notes)[1] == "undefined"


def test_a_group_keeps_its_colour_whatever_else_is_drawn():
    colours = group_colours(audit_of({"a": 1, "b": 2, "c": 3}, people=10))
    assert len({colours[Group(site=name)] for name in "abc"}) == 3
    assert set(colours.values()) <= set(ON_DARK)
    alone = plot_of("lines", frame_for("lines", "c"), colours).legend[1].colour
    dot = marks(plot_of("dots", site_rates("abc"), colours), Dots)[-1].colour
    assert alone == dot == colours[Group(site="c")]


def test_stacked_parts_follow_on():
    frame = site_rates("ab", step=1)
    bars = marks(plot_of("stacked", frame), Bars)
    assert np.ravel([(b.base, b.x) for b in bars]) == pytest.approx([0, 0.1, 0.1, 0.3, 0.3, 0.6])


@pytest.mark.parametrize(("scale", "expected"), [("log", [-3, -1]), ("probit", [-3.0902, -1.2816])])
def test_a_stretched_axis_gives_zero_a_tick_of_its_own(scale, expected):
    axis = Axis(column="estimate", format="percent", scale=scale)
    frame = site_rates("ab", estimate=[0, 0.001, 0.1])
    plot = plot_of("dots", frame, x=axis, low=None, high=None)
    zero, *others = marks(plot, Dots)[0].x
    assert others == pytest.approx(expected, abs=1e-4)
    assert (plot.x.ticks[0].at, plot.x.ticks[0].lines) == (zero, ("0",))
    assert plot.x.start < zero < others[0]
    assert {" ".join(t.lines): t.at for t in plot.x.ticks}["0.1%"] == pytest.approx(others[0])


def test_a_line_has_its_band_marker_and_dashes():
    frame = frame_for("lines", [], steps=4).assign(here=[0, 1, 0, 0], beyond=[0, 0, 1, 1])
    plot = plot_of("lines", frame, mark="here", dashed="beyond")
    drawn = {line.dash: line.x[~np.isnan(line.y)].tolist() for line in marks(plot, Line)}
    assert drawn == {"solid": [1, 2], "dash": [2, 3, 4]}
    assert marks(plot, Dots)[-1].x.tolist() == [2]
    assert marks(plot, Band)[0].x.tolist() == [1, 2, 3, 4, 4, 3, 2, 1]


def test_the_diagonal_is_in_view_however_far_the_points_are_from_it():
    frame = site_rates("a", step=[9.0, 9.5], estimate=[20.0, 21.0])
    plot = plot_of("points", frame, y=Axis(column="estimate", format="number"), diagonal=True)
    (diagonal,) = marks(plot, Line)
    assert diagonal.x.tolist() == diagonal.y.tolist()


def test_groups_coded_as_digits_keep_their_columns_name():
    assert names(plot_of("dots", site_rates("01")).y.ticks) == ["everyone", "site = 0", "site = 1"]


def test_an_undefined_cell_stays_blank_and_a_zero_does_not():
    frame = pd.DataFrame({"group": ["a", "a", "b"], "other": list("xyx"), "estimate": [0, 0.5, 1]})
    cells = plot_of("heatmap", frame).cells
    assert cells.texts == [["0%", "50.0%"], ["100.0%", ""]]
    np.testing.assert_array_equal(cells.strength, [[0, 0.5], [1, np.nan]])


def test_a_cut_chart_keeps_its_gaps_and_says_so():
    frame = site_rates("abcdef", verdict=[None] * 6 + ["gap"])
    plot = plot_of("dots", frame, room=Room(categories=3))
    assert names(plot.y.ticks) == ["everyone", "a", "f"]
    assert "3 of 7" in plot.remark


def test_long_names_stay_short_and_distinct():
    plot = plot_of("dots", site_rates([f"{'very long name ' * 9}{end}" for end in ("one", "two")]))
    assert len(set(names(plot.y.ticks))) == 3
    assert max(len(line) for tick in plot.y.ticks for line in tick.lines) <= Room().label_width


@pytest.mark.parametrize(("reach", "banded"), [(0.05, 2), (0.3, 1)])
def test_a_band_that_would_swamp_the_others_is_left_out_with_a_remark(reach, banded):
    frame = frame_for("lines", ["small"], steps=4).assign(people=20)
    half = np.where(frame["group"].map(len) > 0, reach, 0.02)
    estimate = np.resize([0.3, 0.4, 0.5, 0.6], len(frame))
    frame = frame.assign(estimate=estimate, low=estimate - half, high=estimate + half)
    plot = plot_of("lines", frame)
    assert (len(marks(plot, Line)), len(marks(plot, Band))) == (2, banded)
    assert ("left out" in plot.remark) == (banded == 1)


def test_on_a_log_axis_a_band_ends_where_the_errors_do():
    frame = frame_for("lines", [], steps=4).assign(estimate=[0.1, 0.01, 0, 0], low=0, high=0.2)
    plot = plot_of("lines", frame, y=Axis(column="estimate", format="percent", scale="log"))
    assert marks(plot, Band)[0].x.tolist() == [1, 2, 2, 1]
    assert marks(plot, Line)[0].x.tolist() == [1, 2, 3, 4]


def test_an_axis_shortens_all_of_its_thousands_or_none():
    def ticks(most):
        return names(ruler(Axis(column="n", format="count"), np.array([0, most])).scale.ticks)

    assert ticks(16_000) == ["0", "5k", "10k", "15k"]
    assert ticks(7_000) == ["0", "2,000", "4,000", "6,000"]


def test_a_crossed_name_breaks_between_its_columns_when_they_fit():
    assert wrapped("race = 5, age = 25-30", 18) == ("race = 5,", "age = 25-30")
    assert wrapped("a = 1, b = 2, c = 3", 14, most=2) == ("a = 1, b = 2,", "c = 3")
