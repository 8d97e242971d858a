"""The same records and the same work on our side and, if there is one, on the peer's."""

from contextlib import ExitStack

from tests.benchmarks.speed import ours
from tests.benchmarks.speed.loads import decision_rates, import_rates
from tests.benchmarks.speed.measuring import in_turns, peak_memory
from tests.benchmarks.speed.sites import megabytes, settle


def measure(bench):
    with ExitStack() as stack:
        sides = {"ours": stack.enter_context(ours.opened(bench))}
        if bench.peer:
            sides["peer"] = stack.enter_context(bench.peer.opened())
        figures = {name: {} for name in sides}
        with ExitStack() as gauges:
            for name, side in sides.items():
                gauges.enter_context(peak_memory(int(side.pid), figures[name], "web_mb", every=5))
            _under_load(bench, sides, figures)
        return {name: figures[name] | side.the_rest() for name, side in sides.items()}


def _under_load(bench, sides, figures):
    senders = {name: side.sender for name, side in sides.items()}
    for name, rate in import_rates(senders, bench.records).items():
        settle(sides[name].database)
        figures[name] |= {"records_per_s": rate, "database_mb": megabytes(sides[name].database)}
    pages = {(name, k): v for name, side in sides.items() for k, v in side.pages().items()}
    teams = {(name, k): v for name, side in sides.items() for k, v in side.teams().items()}
    measured = in_turns(pages, rounds=20, warm_ups=5) | decision_rates(teams, bench.seconds)
    for (name, what), found in measured.items():
        figures[name][what] = found
