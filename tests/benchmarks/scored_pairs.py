"""Labelled pairs thinned to a usual share of unsupported ones, with the local judge's verdicts."""

import json

import judges
from tests.benchmarks.local_judge import read_rows

UNSUPPORTED_SHARE = 0.15
MOST_PAIRS = 400


def thinned(path):
    rows = read_rows(path)
    supported = [row for row in rows if row.supported][
        : round(MOST_PAIRS * (1 - UNSUPPORTED_SHARE))
    ]
    wanted = round(len(supported) * UNSUPPORTED_SHARE / (1 - UNSUPPORTED_SHARE))
    return supported + [row for row in rows if not row.supported][:wanted]


def scored(path, cache_folder):
    """Judging takes minutes, so each source's verdicts are kept in the folder."""
    cache = cache_folder / f"{path.stem}.json"
    if not cache.exists():
        rows = thinned(path)
        said = dict(judges.load("local").judge([row.pair for row in rows]))
        found = [
            row.pair._asdict()
            | {"label": row.label, "support": said[row.pair].support, "score": said[row.pair].score}
            for row in rows
        ]
        cache_folder.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps(found))
    return json.loads(cache.read_text())
