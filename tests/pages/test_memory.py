import gzip
import shlex
import threading

import pytest

from audit_core import AuditError
from audit_core.io.limits import MEGABYTE
from audit_core.io.table import Upload
from pages._ui import footprint, memory, runs
from tests.pages.tables import csv, features
from tests.pages.visits import Visit

PATIENCE = 60


@pytest.fixture
def free_megabytes(monkeypatch):
    return lambda size: monkeypatch.setattr(memory, "available", lambda: size * MEGABYTE)


def files_under(root, contents):
    for name, content in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return root


def test_a_parent_groups_limit_counts_and_its_idle_cache_is_room(tmp_path):
    contents = {
        "proc/self/cgroup": "0::/services/app\n",
        "sys/fs/cgroup/services/app/memory.max": "max\n",
        "sys/fs/cgroup/services/memory.max": "1000\n",
        "sys/fs/cgroup/services/memory.current": "700\n",
        "sys/fs/cgroup/services/memory.stat": "anon 500\ninactive_file 150\n",
    }
    assert list(memory.cgroup_rooms(files_under(tmp_path, contents))) == [450]


def test_a_container_finds_its_version_1_limit_at_the_top_of_the_mount(tmp_path):
    contents = {
        "proc/self/cgroup": "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
        "sys/fs/cgroup/memory/memory.usage_in_bytes": "400\n",
        "sys/fs/cgroup/memory/memory.stat": "total_inactive_file 50\n",
    }
    assert list(memory.cgroup_rooms(files_under(tmp_path, contents))) == [650]


def test_a_host_without_control_groups_has_no_such_limit(tmp_path):
    assert list(memory.cgroup_rooms(tmp_path)) == []


def test_a_cap_counts_what_the_server_already_holds(monkeypatch):
    monkeypatch.setenv(memory.CAP, "10")
    assert memory.available() < 0


def test_reserved_memory_is_not_offered_twice_and_comes_back_after_a_failure(free_megabytes):
    free_megabytes(100)
    with (
        pytest.raises(AuditError, match=r"about 60 MB.* 30 MB free\. Go elsewhere"),
        memory.reserved(70 * MEGABYTE, ""),
        memory.reserved(60 * MEGABYTE, "Go elsewhere"),
    ):
        pytest.fail("both were let in")
    with memory.reserved(100 * MEGABYTE, ""):
        pass


def test_a_job_that_fits_after_the_others_waits_for_them(free_megabytes):
    free_megabytes(100)
    waiting, started = threading.Event(), threading.Event()

    def second():
        with memory.reserved(60 * MEGABYTE, "", waiting.set):
            started.set()

    thread = threading.Thread(target=second)
    with memory.reserved(70 * MEGABYTE, ""):
        thread.start()
        assert waiting.wait(PATIENCE)
        assert not started.is_set()
    thread.join(PATIENCE)
    assert started.is_set()


def test_a_packed_file_is_judged_by_what_it_unpacks_to():
    packed = gzip.compress(b"a,b\n" + b"1,2\n" * 25_000_000, 1)
    assert len(packed) < MEGABYTE
    assert footprint.cells_of_files([Upload("a.csv.gz", packed)]) > 20_000_000


def test_a_file_too_large_to_read_is_refused_with_a_command(free_megabytes):
    free_megabytes(10)
    visit = Visit().upload("table", csv("my people.csv", features()))
    assert visit.workspace.table is None
    assert visit.workspace.unreadable.endswith("evenfold inspect 'my people.csv'")


def test_a_job_too_large_never_starts_and_the_same_table_runs_with_less(
    free_megabytes, monkeypatch
):
    free_megabytes(150)
    visit = Visit().upload("table", csv("people.csv", features(people=2000)))
    visit.workspace.change(repeats=100)
    with monkeypatch.context() as patch:
        patch.setattr(runs, "run_audit", lambda *_, **__: pytest.fail("it started"))
        visit.press("Run audit")
    command = shlex.split(visit.workspace.problem.partition("larger machine with: ")[2])
    assert command[:3] == ["evenfold", "audit", "people.csv"]
    assert command[command.index("--repeats") + 1] == "100"
    assert "150 MB free" in visit.words

    visit.workspace.change(repeats=1)
    assert visit.press("Run audit").workspace.audit is not None


def test_a_job_that_outgrows_its_estimate_is_stopped(free_megabytes, monkeypatch):
    def grow(table, config, progress, **options):
        free_megabytes(-1)
        progress("Growing", 0.5)
        pytest.fail("it went on")

    visit = Visit().upload("table", csv("people.csv", features()))
    monkeypatch.setattr(runs, "run_audit", grow)
    assert "ran out of memory" in visit.press("Run audit").workspace.problem


def test_a_job_is_stopped_when_what_was_reclaimed_is_not_enough(free_megabytes, monkeypatch):
    freed = iter([True, False])
    monkeypatch.setattr(memory, "RECLAIMERS", [lambda lacking: next(freed)])
    free_megabytes(-1)
    with pytest.raises(AuditError, match="ran out of memory"):
        memory.refuse_if_spent("")


def test_an_analysis_too_large_is_refused_and_the_results_stay(free_megabytes):
    visit = Visit().upload("table", csv("people.csv", features())).press("Run audit")
    audit = visit.workspace.audit
    free_megabytes(10)
    visit.go("causes").press(key="run-proxies")
    assert "--analysis proxies" in visit.workspace.problem
    assert visit.workspace.audit is audit
