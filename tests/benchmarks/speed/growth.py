"""Ten times as many citations: `large` has as many open entries as `small`, `crowded` all open."""

from contextlib import ExitStack
from itertools import islice

from tests.benchmarks.speed import ours
from tests.benchmarks.speed.measuring import in_turns, peak_memory
from tests.benchmarks.speed.multiplying import multiply
from tests.benchmarks.speed.sites import Site, settle

SIZES = ("small", "large", "crowded")


def prepare(bench):
    """Load the databases. Nothing is timed, so the machine need not be quiet."""
    with Site(bench.folder / "small", bench.databases.create("small")) as site:
        site.run(module="tests.benchmarks.speed.people")
        assert site.start("import", bench.records).wait() == 0, site.logs()
    settle(site.database)
    for size in SIZES[1:]:
        url = bench.databases.create(size, copy_of="small")
        multiply(url, decided=size == "large")
        settle(url)
    return {}


def measure(bench):
    figures, steps, afresh = {}, {}, {}
    with ExitStack() as stack:
        for size in SIZES:
            site = Site(bench.folder / size, bench.databases.url_of(size))
            stack.enter_context(site).open()
            settle(site.database)
            open_entries = site.count("entry", "state = 'open'")
            figures[size] = {"citations": site.count("citation"), "open": open_entries}
            steps |= {(size, name): step for name, step in ours.single_steps(site).items()}
            afresh |= {(size, name): step for name, step in ours.counting_afresh(site).items()}
        for (size, name), spread in (in_turns(steps, 50) | in_turns(afresh, 10, 2)).items():
            figures[size][name] = spread
    return figures


def memory(bench):
    """Each command's peak on a tenth of the records, and on all of them beside the history."""
    tenth = bench.folder / "tenth.jsonl"
    with bench.records.open() as lines, tenth.open("w") as part:
        part.writelines(islice(lines, bench.count // 10))
    figures = {"tenth": {}, "all": {}}
    with Site(bench.folder / "memory", bench.databases.create("memory")) as site:
        _peak(site, figures["tenth"], "import", tenth)
        _peak(site, figures["tenth"], "export", "queue")
    with Site(bench.folder / "memory", bench.databases.create("memory", copy_of="large")) as site:
        _peak(site, figures["all"], "export", "queue")
        _peak(site, figures["all"], "import", bench.more_records)
        figures["all"]["citations"] = site.count("citation")
    bench.databases.drop("memory")
    return figures


def _peak(site, figures, command, argument):
    process = site.start(command, argument)
    with peak_memory(process.pid, figures, f"{command}_mb", every=0.2):
        assert process.wait() == 0, process.log.read_text()[-2000:]
    process.log.unlink()  # It holds the export.
