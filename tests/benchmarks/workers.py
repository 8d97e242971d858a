"""Judge throughput against the number of Celery workers, on an endpoint that is slow to answer.

REVIEWQUEUE_TEST_DATABASE_URL=… REVIEWQUEUE_TEST_BROKER_URL=… python -m tests.benchmarks.workers
"""

import os
import time
from tempfile import TemporaryDirectory

import django

REPLY_SECONDS, ANSWERS_A_WORKER = 0.5, 40


def answers_a_second(workers):
    from tests.faults.scene import answers
    from tests.judges.endpoint import Endpoint
    from tests.processes import Install, wait_for

    def slowly(pair):
        time.sleep(REPLY_SECONDS)
        return "yes"

    with TemporaryDirectory() as folder, Endpoint(slowly) as judge:
        variables = judge.environ | {"REVIEWQUEUE_JUDGE": "openai:scripted"}
        with Install(folder, team=True, **variables) as install:
            token, records = install.token(), answers(ANSWERS_A_WORKER * workers)
            client = install.api(install.gunicorn(), token)
            install.celery("beat")
            for _ in range(workers):
                install.worker("--concurrency=1")
            started = time.monotonic()
            client.post("/records", json=records).raise_for_status()
            wait_for(lambda: len(judge.requests) == len(records), seconds=600)
            wait_for(lambda: install.count("verdict", "gate = 'support'") == len(records))
            return len(records) / (time.monotonic() - started)


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    rates = {workers: answers_a_second(workers) for workers in (1, 2, 4, 8)}
    for workers, rate in rates.items():
        print(f"Workers: {workers}  {rate:5.1f} answers a second, {rate / rates[1]:.1f} times one")


if __name__ == "__main__":
    main()
