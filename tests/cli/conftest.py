import shlex
from typing import NamedTuple

import pytest

from audit_core.cli import main
from tests.report.builders import guesses


class Run(NamedTuple):
    code: int
    out: str
    err: str

    def refusal(self):
        """The one message of a run that was given bad input."""
        assert (self.code, self.out, len(self.err.splitlines())) == (2, "", 1), self
        return self.err


@pytest.fixture
def evenfold(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds gap.csv, where site b is failed far more."""
    monkeypatch.chdir(tmp_path)
    guesses({"a": 10, "b": 60}).to_csv("gap.csv", index=False)

    def run(line):
        return Run(main(shlex.split(line)), *capsys.readouterr())

    return run
