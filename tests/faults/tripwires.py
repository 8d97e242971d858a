"""Runs a module of the product with faults that chosen records set off.

    python -m tests.faults.tripwires celery -A reviewqueue.celery worker

No known record crashes the product, and a kill from outside would seldom land in a transaction.
"""

import os
import runpy
import signal
import sys
import time
from pathlib import Path

# In a request id: stop once inside the transaction that stores it, until RESUME appears.
STALL = "stall"
# In a claim: raise, or kill the process, in the job that judges it.
CRASH, DIE = "crashing", "deadly"
STALLED, RESUME = "stalled", "resume"  # Files in the install's folder.


def _stalling(owe):
    def wrapped(standings):
        owe(standings)
        if any(STALL in s.answer.request_id for s in standings) and not Path(STALLED).exists():
            Path(STALLED).touch()
            while not Path(RESUME).exists():
                time.sleep(0.05)

    return wrapped


def _poisoned(alone):
    def wrapped(claim, passage):
        if CRASH in claim:
            raise ValueError(f"cannot judge {claim}")
        if DIE in claim:
            os.kill(os.getpid(), signal.SIGKILL)
        return alone(claim, passage)

    return wrapped


def main():
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewqueue.settings"
    django.setup()
    from judges import support
    from reviewqueue.actions import judging

    judging.owe = _stalling(judging.owe)
    support.alone = _poisoned(support.alone)
    sys.argv.pop(0)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
