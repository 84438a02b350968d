"""The one way to share out work, and a limit that keeps the linear algebra out of its way."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from operator import call
from threading import Lock, current_thread
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

from audit_core.cluster import Cluster, connected

_CLUSTER: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
_PIECES_A_THREAD = 2
_WORKER = "evenfold-worker"
_CHANGING_LIMITS = Lock()
_limits: list[int] = []  # one for each caller inside `blas_threads`
_unlimited: list[int] = []  # each library's threads before the first of those callers


def parallel_map[Piece, Answer](
    work: Callable[[Piece], Answer], pieces: Sequence[Piece], most_workers: int
) -> Generator[Answer]:
    """In order, in threads of this process."""
    if min(most_workers, len(pieces)) < 2 or current_thread().name.startswith(_WORKER):
        yield from map(work, pieces)
        return
    from joblib import cpu_count  # which knows a container's share, but is slow to import

    cores = cpu_count()
    workers = min(most_workers, len(pieces), cores)
    with blas_threads(cores // workers), ThreadPoolExecutor(workers, _WORKER) as executor:
        yield from _answers(lambda piece: executor.submit(work, piece), pieces, workers)


@contextmanager
def meanwhile[Piece, Answer](
    work: Callable[[Piece], Answer], piece: Piece
) -> Iterator[Future[Answer]]:
    """In another thread, while this one goes on."""
    with ThreadPoolExecutor(1, _WORKER) as executor:
        yield executor.submit(work, piece)


def spread_map[Data, Piece, Answer](
    work: Callable[[Data, Piece], Answer], data: Data, pieces: Sequence[Piece], most_workers: int
) -> Generator[Answer]:
    """As `parallel_map`, or on the cluster if there is one. `work` changes nothing.

    A worker is sent the same `data` only once, however many times it is used.
    """
    if (cluster := _CLUSTER.get()) is None:
        return parallel_map(partial(work, data), pieces, most_workers)
    start = partial(cluster.executor.submit, call, cluster.send(work), cluster.send(data))
    return _answers(start, pieces, _PIECES_A_THREAD * cluster.threads)


def pieces_wanted(most: int) -> int:
    """Here, many pieces show progress. On a cluster, each sends an answer back, so few do."""
    cluster = _CLUSTER.get()
    return most if cluster is None else min(most, _PIECES_A_THREAD * cluster.threads)


@contextmanager
def spread_over(scheduler: str | None) -> Iterator[None]:
    """Within this, `spread_map` uses the Dask scheduler at that address."""
    if scheduler is None:
        yield
        return
    with connected(scheduler) as cluster, _CLUSTER.set(cluster):
        yield


def _answers[Piece, Answer](
    start: Callable[[Piece], Future[Answer]], pieces: Sequence[Piece], at_once: int
) -> Generator[Answer]:
    """A piece starts only as an answer is taken, so closing this leaves none behind."""
    running: deque[Future[Answer]] = deque()
    for piece in pieces:
        running.append(start(piece))
        if len(running) == at_once:
            yield running.popleft().result()
    yield from (each.result() for each in running)


@contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """A limit is process-wide and audits overlap, so the lowest of all callers' limits holds."""
    with _CHANGING_LIMITS:
        if not _limits:
            _unlimited[:] = [library.num_threads for library in _blas_libraries()]
        _limits.append(most)
        _apply_limits()
    try:
        yield
    finally:
        with _CHANGING_LIMITS:
            _limits.remove(most)
            _apply_limits()


def _apply_limits() -> None:
    # threadpoolctl silently ignores every thread but the first to set an OpenBLAS limit.
    OpenBLASController.clear_controlling_thread(force=True)
    for library, threads in zip(_blas_libraries(), _unlimited, strict=True):
        library.set_num_threads(min([threads, *_limits]))
    OpenBLASController.clear_controlling_thread()


@cache
def _blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, found only once loaded)

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
