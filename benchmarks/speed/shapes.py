"""Every task and analysis, at three sizes and in awkward shapes."""

from benchmarks.markdown import heading, row
from benchmarks.speed import work
from benchmarks.speed.inputs import Shape, write_csv
from benchmarks.speed.targets import EVENFOLD
from benchmarks.speed.timing import apart, measure, measure_command

TASKS = ("dataset", "predictions", "quality", "classify", "regress", "verify", "identify")
_MATCHERS = ("verify", "identify")
_AWKWARD = {
    "One row a person": Shape(20_000, rows_a_person=1),
    "2,000 rows a person": Shape(20_000, rows_a_person=2000, groups=2),
    "200 groups": Shape(20_000, groups=200),
    "100 classes": Shape(20_000, classes=100),
    "5,000 features": Shape(2000, features=5000),
}


def sizes_of(task):
    """Small, large, and ten times that. All-pairs work starts smaller."""
    large = 5000 if task in _MATCHERS else 50_000
    return [Shape(rows) for rows in (1000, large, 10 * large)]


def sizes(seed, folder):
    heading("Tasks by size", "Task", "Through", "Small", "Large", "Ten times", "Growth")
    for task in TASKS:
        python = [measure(work.audit, task, shape, seed) for shape in sizes_of(task)]
        command = [_command(task, shape, seed, folder) for shape in sizes_of(task)]
        for door, found in (("Python", python), ("command line", command)):
            row(task, door, *found, f"{found[2].seconds / found[1].seconds:.1f}×")


def awkward(seed, folder):
    heading("Awkward shapes, through Python", "Shape", *TASKS)
    for name, shape in _AWKWARD.items():
        row(name, *(measure(work.audit, t, shape, seed) if _fits(t, shape) else "" for t in TASKS))


def analyses(seed, folder):
    names = apart(_analysis_names)
    heading(
        "Analyses of a classifier",
        "Analysis",
        "Small",
        "Large",
        "Ten times",
        "Growth",
        "200 groups",
    )
    for name in names:
        shapes = [*sizes_of("classify"), _AWKWARD["200 groups"]]
        found = [measure(work.analysis, name, "classify", shape, seed) for shape in shapes]
        row(name, *found[:3], f"{found[2].seconds / found[1].seconds:.1f}×", found[3])


def largest(seed, folder):
    heading("The largest all-pairs audit", "Work", "Evenfold", "Target")
    found = measure(work.audit, "verify", Shape(200_000, features=512), seed)
    row(
        "Verification, 200,000 × 512",
        found,
        f"3,000 MB: {'met' if found.peak_mb < 3000 else 'MISSED'}",
    )


def _analysis_names():
    from audit_core.analyses.registry import OPTIONAL

    return list(OPTIONAL)


def _fits(task, shape):
    if shape.classes > 2:
        return task in ("predictions", "classify")
    if shape.features > Shape.features:
        return task in ("classify", "regress", *_MATCHERS)
    return shape.rows_a_person > 1 or task not in _MATCHERS


def _command(task, shape, seed, folder):
    path = folder / "table.csv"
    roles = apart(write_csv, task, shape, seed, path)
    (folder / "audit.toml").write_text(
        "".join(f"{key} = {value!r}\n" for key, value in roles.items())
    )
    options = "--config", folder / "audit.toml", "--json", folder / "audit.json"
    return measure_command(EVENFOLD, "audit", path, *options)
