import threading

from reviewqueue import right_of_way


def test_work_waits_for_a_page_to_end(monkeypatch):
    monkeypatch.setattr(right_of_way, "_LONGEST_WAIT_SECONDS", 60)
    work = threading.Thread(target=right_of_way.give)
    with right_of_way.taken():
        work.start()
        work.join(0.05)
        assert work.is_alive()
    work.join(30)
    assert not work.is_alive()


def test_pages_that_never_end_do_not_stop_it():
    work = threading.Thread(target=lambda: [right_of_way.give() for _ in range(1_000)])
    with right_of_way.taken():
        work.start()
        work.join(30)
        assert not work.is_alive()
