"""Shares blocks of resamples among workers: threads, unless the caller chose a joblib backend."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from ratercheck.base.progress import track

WORTH_SHARING = 6e6  # weights × work; below this, starting workers costs more than it saves
T = TypeVar("T")

# glibc returns freed memory to the system, and faults it in again for the next block of resamples,
# until it has seen an allocation this large. See M_MMAP_THRESHOLD in mallopt(3).
np.empty(32_000_000, np.uint8)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def chosen_jobs() -> int:
    """The caller's `n_jobs`, or -1 for every core if they chose none."""
    return int(joblib.parallel.get_active_backend()[1] or -1)


def share_out(
    compute: Callable[[int], T], store: Callable[[int, T], None], n_blocks: int, work: float
) -> None:
    """Compute each block, by its number, and store the result.

    Threads store their own, while it is cached; other workers send it back to this process.
    """

    def compute_and_store(numbers: range) -> None:
        for number in numbers:
            store(number, compute(number))

    blocks = range(n_blocks)
    backend = joblib.parallel.get_active_backend(prefer="threads")[0]
    threaded = isinstance(backend, joblib.parallel.ThreadingBackend)
    jobs = chosen_jobs()
    step = max(int(n_blocks * min(2e7 / work, 0.05)), 1)
    tasks = [blocks[start : start + step] for start in range(0, n_blocks, step)]
    # Workers share the blocks; a BLAS that also spread over all cores would fight them.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if not threaded:
            parallel = joblib.Parallel(jobs, return_as="generator")
            results = parallel(joblib.delayed(_each)(compute, task) for task in tasks)
            for found in track(results, "Resampling", len(tasks)):
                for number, result in found.items():
                    store(number, result)
        elif work < WORTH_SHARING:
            compute_and_store(blocks)
        else:  # joblib's own threads are polled, which adds 10 ms to each batch
            with ThreadPoolExecutor(backend.effective_n_jobs(jobs)) as pool:
                list(track(pool.map(compute_and_store, tasks), "Resampling", len(tasks)))


def _each(compute: Callable[[int], T], numbers: range) -> dict[int, T]:
    return {number: compute(number) for number in numbers}
