import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Barrier, current_thread

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from audit_core.analyses.causes import clustering
from audit_core.analyses.causes.feature_space import FeatureSpace
from audit_core.tasks.learners.optimiser import SCIPY_POOLS, lowest_point
from audit_core.tasks.threads import NUMPY_POOLS, in_threads


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)


@pytest.fixture
def blas_threads():
    """Starts at two, whatever the machine."""
    pools = NUMPY_POOLS._pools
    with pools.limit(limits=2):
        yield lambda: [pool["num_threads"] for pool in pools.info()]


def test_pieces_run_together_and_answers_come_in_order():
    together = Barrier(3, timeout=30)

    def work(piece):
        together.wait()
        time.sleep(0.01 * (2 - piece % 3))
        return piece

    assert list(in_threads(work, range(6), 3)) == [0, 1, 2, 3, 4, 5]


def test_closing_starts_nothing_more_and_leaves_nothing_running(blas_threads):
    before, finished = blas_threads(), []

    def work(piece):
        time.sleep(0.02 * piece)
        finished.append(piece)
        return blas_threads()

    with closing(in_threads(work, range(100), 3)) as answers:
        assert next(answers) == [1] * len(before)
    assert sorted(finished) == [0, 1, 2]
    assert blas_threads() == before


def test_a_failure_reaches_the_caller_and_lifts_the_limit(blas_threads):
    before = blas_threads()
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda piece: 1 / piece, [2, 1, 0, 3], 3))
    assert blas_threads() == before


def test_overlapping_runs_lift_the_limit_when_the_last_one_ends(blas_threads):
    before = blas_threads()
    first, second = (in_threads(str, range(9), 3) for _ in range(2))
    assert next(first) == next(second) == "0"
    first.close()
    assert blas_threads() == [1] * len(before)
    second.close()
    assert blas_threads() == before


def test_the_last_run_lifts_the_limit_from_another_thread_than_set_it(blas_threads):
    before = blas_threads()
    first, second = (in_threads(str, range(9), 3) for _ in range(2))
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        assert one.submit(next, first).result() == other.submit(next, second).result() == "0"
        assert blas_threads() == [1] * len(before)
        one.submit(first.close).result()
        other.submit(second.close).result()
        assert blas_threads() == before


def test_the_optimiser_quiets_scipys_threads_from_inside_a_worker():
    pools, seen = SCIPY_POOLS._pools, set()

    def bowl(point):
        seen.update(pool["num_threads"] for pool in pools.info())
        return point @ point, 2 * point

    with pools.limit(limits=2):
        list(in_threads(lambda _: lowest_point(bowl, np.ones(2)), range(3), 3))
    assert seen == ({1} if pools.info() else set())


@pytest.mark.parametrize("pools", [NUMPY_POOLS, SCIPY_POOLS])
def test_a_fit_that_starts_inside_k_means_leaves_no_limit_behind(monkeypatch, pools):
    fit, other_audit = clustering.KMeans.fit, ExitStack()

    def overlapped(model, rows):
        with threadpool_limits(1, "blas"):  # as its own steps do
            other_audit.enter_context(pools.limited(1))
            return fit(model, rows)

    monkeypatch.setattr(clustering.KMeans, "fit", overlapped)
    features = np.random.default_rng(0).normal(size=(20, 3))
    space = FeatureSpace(np.arange(20), np.arange(3), np.zeros(3), np.ones(3), features)
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with other_audit:
            clustering.cluster_rows(space, 0, lambda *_: None)
        assert threadpool_info() == before


def test_a_limit_never_raises_the_users_own(blas_threads):
    before = blas_threads()
    with NUMPY_POOLS.limited(8):
        assert blas_threads() == before


def test_a_worker_starts_no_workers_of_its_own():
    def work(_):
        return set(in_threads(lambda _: current_thread(), range(4), 3)) == {current_thread()}

    assert list(in_threads(work, range(3), 3)) == [True] * 3
