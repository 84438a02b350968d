"""The same audits and analyses through Python, the command line and the dashboard.

A door's `audits` gives a measurement for each (task, shape). Its `analyses` gives one for each
name, on a classifier, or None for an analysis that does not apply to that shape.
"""

import json
import os
import time
from contextlib import contextmanager
from dataclasses import replace

import tomli_w

from benchmarks.speed import work
from benchmarks.speed.inputs import Shape, table, write_csv
from benchmarks.speed.timing import (
    EVENFOLD,
    Measurement,
    MemoryWatch,
    apart,
    measure,
    measure_command,
)


class Python:
    name = "Python"

    @staticmethod
    def audits(cases, seed, folder):
        return [measure(work.audit, task, shape, seed) for task, shape in cases]

    @staticmethod
    def analyses(pages, shape, seed, folder):
        return apart(_analyses_here, list(pages), shape, seed)


class CommandLine:
    name = "command line"

    @staticmethod
    def audits(cases, seed, folder):
        return [measure_command(*audit_command(task, shape, seed, folder)) for task, shape in cases]

    @staticmethod
    def analyses(pages, shape, seed, folder):
        """Each with the audit that it rests on."""
        command, found = audit_command("classify", shape, seed, folder, device=True), []
        for name in pages:
            measured = measure_command(*command, "--analysis", name, once=True)
            sections = json.loads((folder / "audit.json").read_text())["sections"]
            applies = next(section["applies"] for section in sections if section["name"] == name)
            found.append(measured if applies else None)
        return found


class Dashboard:
    name = "dashboard"

    @staticmethod
    def audits(cases, seed, folder):
        """On one server, warmed by a small audit; its peak may hold memory from an earlier case."""
        found = []
        with visit(folder) as (tab, pid):
            for task, shape in ((cases[0][0], Shape(1000)), *cases):
                with MemoryWatch(pid) as memory:
                    seconds = audit_in(tab, task, shape, seed, folder)
                found.append(Measurement(seconds, memory.peak_mb))
                tab.clear().sees("Or try an example").settle()
        return found[1:]

    @staticmethod
    def analyses(pages, shape, seed, folder):
        """One after the other, so a later one may use an earlier one's fits."""
        found = []
        with visit(folder) as (tab, pid):
            audit_in(tab, "classify", shape, seed, folder, device=True)
            for name, page in pages.items():
                tab.go(page.capitalize())
                with MemoryWatch(pid) as memory:
                    seconds = tab.seconds_to_analyse(name, page.capitalize())
                found.append(seconds and Measurement(seconds, memory.peak_mb))
        return found


DOORS = Python, CommandLine, Dashboard


@contextmanager
def visit(folder):
    from benchmarks.speed.browser import TimedTab, chromium
    from tests.pages.server import running_dashboard

    with running_dashboard(folder) as server, chromium() as browser:
        yield TimedTab(browser, server.url), server.pid


def audit_in(tab, task, shape, seed, folder, device=False):
    """The two waits of a user, without the time spent giving the roles in between."""
    path = folder / "table.csv"
    roles = apart(write_csv, task, shape, seed, path, device)
    reading = tab.seconds_to_read(path)
    tab.page.get_by_text("Load settings from a TOML file").click()
    settings = "audit.toml", tomli_w.dumps(roles | {"seed": 1}).encode()
    tab.upload("toml", settings).sees("Set here").settle()
    return reading + tab.seconds_to_audit()


def audit_command(task, shape, seed, folder, device=False):
    path, settings = folder / "table.csv", folder / "audit.toml"
    settings.write_text(tomli_w.dumps(apart(write_csv, task, shape, seed, path, device)))
    return EVENFOLD, "audit", path, "--config", settings, "--json", folder / "audit.json"


def _analyses_here(names, shape, seed):
    """Each on top of a finished audit, with nothing shared from an earlier one."""
    from audit_core import AuditConfig, run_audit

    def audited(shape, **settings):
        frame, roles = table("classify", shape, seed, device=True)
        return run_audit(frame, AuditConfig(**roles, **settings))

    audited(Shape(200, groups=2), analyses=["all"])  # which pays for the imports
    done, found = audited(shape), []
    for name in names:
        fresh = replace(done, study=replace(done.study, _shared={}))
        with MemoryWatch(os.getpid()) as memory:
            start = time.perf_counter()
            sections = fresh.with_analyses([name]).sections
            seconds = time.perf_counter() - start
        applies = next(section.applies for section in sections if section.name == name)
        found.append(Measurement(seconds, memory.peak_mb) if applies else None)
    return found
