"""Runs tests side by side, and counts them."""

import textwrap
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from .shell import JOBS, Failure

MAX_REASON_LINES = 40


@dataclass(frozen=True)
class Test:
    name: str
    run: Callable[[], object]  # raises Failure


def seconds_to_pass(test: Test) -> float:
    start = time.monotonic()
    test.run()
    return time.monotonic() - start


@dataclass
class Runner:
    jobs: int = JOBS
    verbose: bool = False
    passed: int = 0
    failed: int = 0

    def run_suite(self, title: str, tests: Sequence[Test]) -> None:
        start, failed_before = time.monotonic(), self.failed
        pool = ThreadPoolExecutor(self.jobs)
        try:
            names = {pool.submit(seconds_to_pass, test): test.name for test in tests}
            for future in as_completed(names):
                self.record(names[future], future)
        finally:
            pool.shutdown(cancel_futures=True)
        passed = len(tests) - (self.failed - failed_before)
        print(f"{title}: {passed} of {len(tests)} in {time.monotonic() - start:.0f} s", flush=True)

    def record(self, name: str, result: Future[float]) -> None:
        error = result.exception()
        if error is None:
            self.passed += 1
            if self.verbose:
                print(f"ok   {name} ({result.result():.1f} s)", flush=True)
            return
        self.failed += 1
        lines = (str(error) if isinstance(error, Failure) else repr(error)).splitlines()
        shown = [line[:400] for line in lines[:MAX_REASON_LINES]]
        if len(lines) > len(shown):
            shown.append(f"({len(lines) - len(shown)} more lines)")
        print(f"FAIL {name}\n" + textwrap.indent("\n".join(shown), "    "), flush=True)

    def finish(self) -> int:
        """Prints the totals, and returns the exit status. Running nothing is a failure."""
        print(f"{self.passed} passed, {self.failed} failed")
        return 0 if self.passed and not self.failed else 1
