import threading
import time

import pytest
from django.db import connection

from reviewqueue.actions import stepwise
from reviewqueue.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def add_jobs(kinds):
    return len(Job.objects.bulk_create(Job(kind=kind) for kind in kinds))


def test_each_item_is_written_once_in_order():
    kinds = [str(n) for n in range(25)]
    sizes = stepwise.write(kinds, add_jobs, most=10)
    assert list(Job.objects.order_by("pk").values_list("kind", flat=True)) == kinds
    assert sum(sizes) == 25 and max(sizes) == 10


def test_a_step_that_fails_leaves_the_earlier_ones_and_none_of_its_own():
    def step(kinds):
        add_jobs(kinds)
        if "bad" in kinds:
            raise ValueError

    with pytest.raises(ValueError):
        stepwise.write(["good", "bad", "never"], step, most=1)
    assert [job.kind for job in Job.objects.all()] == ["good"]


@pytest.mark.slow
def test_slow_steps_shrink_and_another_writer_gets_in_between_them():
    def write_meanwhile():
        add_jobs(["other"])
        connection.close()

    other = threading.Thread(target=write_meanwhile)

    def step(kinds):
        count = add_jobs(kinds)
        if not other.ident:
            other.start()
        time.sleep(0.02 * count)
        return count

    first, *later = stepwise.write(["long"] * 45, step)
    other.join()
    assert max(later) < first / 2
    assert Job.objects.latest("pk").kind == "long"
