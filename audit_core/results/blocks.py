"""The pieces a section is drawn from. All text in them is literal: no markup is ever read."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

# "percent" shows a fraction as 8.4%, "points" a difference of fractions as +4.4 points.
Format = Literal["percent", "points", "count", "number", "ratio", "text"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Text(_Frozen):
    block: Literal["text"] = "text"
    text: str
    role: Literal["body", "heading", "caption"] = "body"


class Stat(_Frozen):
    label: str
    value: str
    help: str = ""


class Stats(_Frozen):
    block: Literal["stats"] = "stats"
    items: tuple[Stat, ...]


class TableView(_Frozen):
    """Some rows of one of the result's tables.

    `where` keeps the rows whose column has one of the listed values. `split` makes one view for
    each combination of its columns: the dashboard offers a picker, and the report draws them in
    turn. Both also accept `attribute`, which stands for the columns that define `group` (`sex`,
    `sex × age`); the row for everyone belongs to every attribute.
    """

    title: str
    table: str
    where: dict[str, tuple[str | bool | int | float, ...]] = {}
    split: tuple[str, ...] = ()
    caption: str = ""


class Table(TableView):
    block: Literal["table"] = "table"
    columns: dict[str, Format] = {}  # those shown, in order; all when empty
    folded: bool = True  # the table behind a chart stays closed until asked for


class Axis(_Frozen):
    column: str
    title: str = ""
    format: Format = "text"  # "text" makes a category axis
    scale: Literal["linear", "log", "probit"] = "linear"
    reference: float | None = None  # where to draw a guide line


class Chart(TableView):
    """A chart as data; `report.charts` turns it into a figure when something draws it.

    - `dots`: a dot at `x` for each category of `y`, with whiskers from `low` to `high`.
    - `bars`, `stacked`: a bar of length `x` for each category of `y`; `mark` adds a tick.
    - `heatmap`: `value` in each cell of the categories `x` and `y`; an undefined cell stays empty.
    - `lines`: `y` against `x`, with a band from `low` to `high`; rows where `mark` is true get a
      marker, and rows where `dashed` is true a dashed line.
    - `points`: `y` against `x`; `note` labels each point.
    """

    block: Literal["chart"] = "chart"
    kind: Literal["dots", "bars", "stacked", "heatmap", "lines", "points"]
    x: Axis
    y: Axis
    value: Axis | None = None
    series: str | None = None  # one colour and legend entry for each of its values
    low: str | None = None
    high: str | None = None
    mark: str | None = None
    dashed: str | None = None
    people: str | None = None  # the number of people, shown beside each category
    note: str | None = None  # words beside each dot, such as its verdict
    diagonal: bool = False


Block = Annotated[Text | Stats | Table | Chart, Field(discriminator="block")]
