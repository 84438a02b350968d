import time

import numpy as np
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.cli import main
from tests.cluster import cluster, free_address
from tests.pages.visits import Visit
from tests.tasks.matching.builders import faces, holding

FACES = faces(500, 4, noise=(0.7, 0.9))
MATCHING = AuditConfig(task="verify", subject="id", groups=["site"], target_fmr=0.05)
# As for millions of rows: no pass keeps its pairs, and the false matches are too many to list.
TIGHT = {"tile_rows": 128, "all_pairs": 0, "kept_pairs_per_row": 1, "listed_errors": 10}


@pytest.fixture(scope="module")
def two_workers():
    with cluster(2) as running:
        yield running


@pytest.fixture
def little_memory():
    with holding(**TIGHT):
        yield


def tables(audit):
    return audit.to_dict()["tables"]


def pieces_done(running):
    return running.client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_all_pairs_give_the_local_counts(two_workers, little_memory):
    before = pieces_done(two_workers)
    spread = run_audit(FACES, MATCHING, scheduler=two_workers.address)
    assert all(count > before[worker] for worker, count in pieces_done(two_workers).items())
    assert tables(spread) == tables(run_audit(FACES, MATCHING))

    unit = FACES.filter(regex=r"^e\d").to_numpy()
    unit = unit / np.linalg.norm(unit, axis=1, keepdims=True)
    person = FACES["id"].factorize()[0]
    impostors = (unit @ unit.T)[person[:, None] < person]
    everyone = spread.tables["rates"].query("metric == 'fmr'").iloc[0]
    assert (everyone.errors, everyone.trials) == (len(impostors) // 20, len(impostors))


def test_folds_give_the_local_predictions_and_the_workers_forget_the_data(two_workers):
    table = FACES.assign(label=(FACES["e0"] + FACES["e1"] ** 2 > 1).astype(int))
    config = AuditConfig(subject="id", label="label", groups=["site"], models=["linear", "knn"])
    before = sum(pieces_done(two_workers).values())
    spread = run_audit(table, config, scheduler=two_workers.address)
    assert sum(pieces_done(two_workers).values()) >= before + 10
    assert spread.predictions().equals(run_audit(table, config).predictions())
    assert two_workers.address not in str(spread.to_dict())

    deadline = time.monotonic() + 30
    while any(two_workers.client.has_what().values()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(two_workers.client.has_what().values())
    assert two_workers.client.amm.running()


def test_the_dashboard_uses_the_scheduler_that_its_server_was_given(two_workers, monkeypatch):
    monkeypatch.setenv("EVENFOLD_SCHEDULER", two_workers.address)
    before = sum(pieces_done(two_workers).values())
    visit = Visit().press("Run iris-brazil").go("summary")
    assert sum(pieces_done(two_workers).values()) >= before + 5  # a fit for each fold
    assert "preta" in visit.words
    assert two_workers.address not in visit.words + visit.go("data").words


def test_a_killed_worker_changes_nothing_unless_it_is_the_last(two_workers, little_memory):
    def kill(worker):
        def progress(step, done):
            if step == "Scoring every pair" and done > 0:
                two_workers.workers[worker].kill()

        return run_audit(FACES, MATCHING, scheduler=two_workers.address, progress=progress)

    assert tables(kill(0)) == tables(run_audit(FACES, MATCHING))
    assert two_workers.workers[0].poll() is not None
    with pytest.raises(AuditError, match="every worker"):
        kill(1)


@pytest.mark.parametrize("address", [free_address, lambda: "nonsense://"])
def test_an_unreachable_scheduler_is_one_clear_error(address, cases, capsys, monkeypatch):
    monkeypatch.setattr("audit_core.cluster._PATIENCE_SECONDS", 0.2)
    assert main(["audit", str(cases / "three_people.csv"), "--scheduler", address()]) == 2
    assert "No Dask scheduler answers" in capsys.readouterr().err
