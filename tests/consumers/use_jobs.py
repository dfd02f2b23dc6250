"""Runs a dependency graph and a loop from Python. usage: use_jobs.py LIBCHIKA_JOBS.SO

A job written in Python must not wait: the interpreter needs the calls on each thread to nest.
"""

import ctypes
import sys
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p

COMPLETED = 0
COUNT = 10_000
WORKER_COUNT = 3


class Job(ctypes.Structure):
    _fields_ = [("index", c_uint32), ("generation", c_uint32)]


RunJob = CFUNCTYPE(None, c_void_p)
RunRange = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, c_uint32)


def load(path: str) -> ctypes.CDLL:
    chika = ctypes.CDLL(path)
    chika.chika_create.argtypes = [c_uint32]
    chika.chika_create.restype = c_void_p
    chika.chika_destroy.argtypes = [c_void_p]
    chika.chika_destroy.restype = None
    chika.chika_schedule.argtypes = [c_void_p, c_char_p, RunJob, c_void_p, POINTER(Job), c_size_t]
    chika.chika_schedule.restype = Job
    chika.chika_parallel_for.argtypes = [c_void_p, c_char_p, c_uint32, c_uint32, RunRange, c_void_p]
    chika.chika_parallel_for.restype = Job
    chika.chika_wait.argtypes = [c_void_p, Job]
    chika.chika_wait.restype = c_int
    chika.chika_release.argtypes = [c_void_p, Job]
    chika.chika_release.restype = c_bool
    return chika


def main(path: str) -> int:
    chika = load(path)
    jobs = chika.chika_create(WORKER_COUNT)
    values = [0] * COUNT
    items_of_thread = [0] * (WORKER_COUNT + 1)
    results: dict[str, int] = {}

    def fill(_data: int, begin: int, end: int, thread: int) -> None:
        values[begin:end] = range(begin + 1, end + 1)
        items_of_thread[thread] += end - begin

    # Each must live until its job has ended.
    run_fill = RunRange(fill)
    add = RunJob(lambda _: results.update(sum=sum(values)))
    find_largest = RunJob(lambda _: results.update(largest=max(values)))
    divide = RunJob(lambda _: results.update(result=2 * results["sum"] // results["largest"]))

    loop = chika.chika_parallel_for(jobs, b"Fill", COUNT, 100, run_fill, None)
    both = (Job * 2)(chika.chika_schedule(jobs, b"Add", add, None, loop, 1),
                     chika.chika_schedule(jobs, b"FindLargest", find_largest, None, loop, 1))
    last = chika.chika_schedule(jobs, b"Divide", divide, None, both, 2)
    completed = chika.chika_wait(jobs, last) == COMPLETED
    released = all([chika.chika_release(jobs, job) for job in (loop, both[0], both[1], last)])
    chika.chika_destroy(jobs)
    print(results)
    return 0 if completed and released and results["result"] == COUNT + 1 and sum(items_of_thread) == COUNT else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
