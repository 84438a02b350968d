"""Every task and analysis through every door, at three sizes and in awkward shapes."""

from benchmarks.markdown import heading, row
from benchmarks.speed import work
from benchmarks.speed.doors import DOORS, audit_command
from benchmarks.speed.inputs import AWKWARD, TASKS, Shape, sizes_of, suits
from benchmarks.speed.options import OPTIONS
from benchmarks.speed.timing import EVENFOLD, apart, measure, measure_command

_COLUMNS = "Through", "Small", "Large", "Ten times", "Growth", *AWKWARD


def tasks(seed, folder):
    heading("Tasks", "Task", *_COLUMNS)
    for task in TASKS:
        shapes = [*sizes_of(task), *AWKWARD.values()]
        cases = [(task, shape) for shape in shapes if suits(task, shape)]
        # The largest goes last, so that a server's peak for the others does not include it.
        cases.append(cases.pop(2))
        for door in DOORS:
            found = dict(zip(cases, door.audits(cases, seed, folder), strict=True))
            _row(task, door, [found.get((task, shape)) for shape in shapes])


def options(seed, folder):
    heading("Options", "Option", *_COLUMNS[:5])
    sizes = sizes_of("predictions")
    cases = [(name, shape) for shape in sizes for name in OPTIONS]
    for door in DOORS:
        found = dict(zip(cases, door.audits(cases, seed, folder), strict=True))
        for name in OPTIONS:
            _row(name, door, [found[name, shape] for shape in sizes])


def outputs(seed, folder):
    heading("Outputs, each with its audit of two models", "Command", "Small", "Large", "Ten times")
    library, saved = ("--library", f"sqlite:///{folder}/library.db"), folder / "audit.json"
    found = {}
    for shape in sizes_of("predictions"):
        audit = audit_command("two models", shape, seed, folder)
        for name, command in {
            "`--json` alone": audit,
            "`--brief`": (*audit, "--brief", folder / "brief.html"),
            "`--html`": (*audit, "--html", folder / "report.html"),
            "`--xlsx`": (*audit, "--xlsx", folder / "tables.xlsx"),
            "`--save`": (*audit, "--save", "system", *library),
            "`history`, no audit": (EVENFOLD, "history", *library),
            "`diff`, no audit": (EVENFOLD, "diff", saved, saved),
        }.items():
            found.setdefault(name, []).append(measure_command(*command, once=True))
    for name, own in found.items():
        row(name, *own)


def analyses(seed, folder):
    heading("Analyses of a classifier", "Analysis", *_COLUMNS)
    pages, shapes = apart(_analysis_pages), [*sizes_of("classify"), *AWKWARD.values()]
    for door in DOORS:
        by_shape = [door.analyses(pages, shape, seed, folder) for shape in shapes]
        for name, found in zip(pages, zip(*by_shape, strict=True), strict=True):
            _row(name, door, found)


def largest(seed, folder):
    heading("The largest all-pairs audit", "Work", "Evenfold", "Target")
    found = measure(work.audit, "verify", Shape(200_000, features=512), seed)
    met = "met" if found.peak_mb < 3000 else "MISSED"
    row("Verification, 200,000 × 512", found, f"3,000 MB: {met}")


def _row(name, door, found):
    cells = [each or "" for each in found]
    growth = f"{found[2].seconds / found[1].seconds:.1f}×" if found[1] and found[2] else ""
    row(name, door.name, *cells[:3], growth, *cells[3:])


def _analysis_pages():
    from audit_core.analyses.catalogue import DEEPER

    return {name: analysis.page for name, analysis in DEEPER.items()}
