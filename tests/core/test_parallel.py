"""Each case is a program of its own, since nothing is forked beside the test runner's threads."""

import subprocess
import sys

import pytest

START = """
import os, signal
from notedesk.core.base.parallel import parallel_map
os.cpu_count = lambda: 4
parent = os.getpid()
"""
NONE_LEFT = """
try:
    os.wait()
except ChildProcessError:
    print("none left")
"""


def printed(program):
    command = [sys.executable, "-c", START + program + NONE_LEFT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert not done.stderr
    return done.stdout.splitlines()


def test_other_processes_share_the_work_and_the_order_is_kept():
    program = """
worked, tell = os.pipe()
def work(n):
    if os.getpid() != parent:
        os.write(tell, b".")
    elif n >= 50 and not waited:
        waited.append(os.read(worked, 1))
    return n, os.getpid()
waited = []
results = list(parallel_map(work, range(3000)))
print([n for n, _ in results] == list(range(3000)), len({pid for _, pid in results}) > 1)
"""
    assert printed(program) == ["True True", "none left"]


@pytest.mark.parametrize("mishap", ["os.kill(os.getpid(), signal.SIGKILL)", "1 / 0"])
def test_what_a_worker_fails_at_is_done_again(mishap):
    program = f"""
work = lambda n: n if os.getpid() == parent else {mishap}
print(list(parallel_map(work, range(3000))) == list(range(3000)))
"""
    assert printed(program) == ["True", "none left"]


def test_where_no_process_can_be_started_it_works_alone():
    program = """
def refuse():
    raise BlockingIOError
os.fork = refuse
print(list(parallel_map(abs, range(3000))) == list(range(3000)))
"""
    assert printed(program) == ["True", "none left"]


def test_an_error_reaches_the_caller_though_workers_have_much_to_say():
    program = """
try:
    list(parallel_map(lambda n: bytes(10_000) * (1 // (n != 700)), range(3000)))
except ZeroDivisionError:
    print("told")
"""
    assert printed(program) == ["told", "none left"]


def test_a_caller_may_give_up():
    program = """
results = parallel_map(lambda n: bytes(10_000), range(3000))
print(len(next(results)))
results.close()
"""
    assert printed(program) == ["10000", "none left"]
