"""Fit the local judge's weights and thresholds, and measure it on groups left out of the fit.

    python -m tests.benchmarks.local_judge PAIRS.jsonl... [--cache FILE]

Each file is one source. A row has `claim`, `passage`, `label`, `group`, and may have a `stance`.
"""

import argparse
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from judges.base import Pair, Thresholds
from judges.local.evidence import Evidence, Plan, claim_parts
from judges.local.model import EntailmentModel, Reading
from judges.local.recipes import DEFAULT_MODEL, FITTED, Recipe, features
from judges.thresholds import verdict_for

FOLDS = 5
RIDGE = 3.0
DRAWS = 1000


@dataclass
class Row:
    source: str
    pair: Pair
    label: str
    group: str
    refuted: bool
    evidence: Evidence | None = None
    score: float = 0.0  # This and the verdict come from a fit that never saw the row's group.
    verdict: str = ""

    @property
    def supported(self):
        return self.label == "yes"

    @property
    def fold(self):
        return int(digest(self.group), 16) % FOLDS


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def read_rows(path):
    """In an order that looks random. Irrelevant passages are so easy that they flatter a judge."""
    with path.open(encoding="utf-8") as lines:
        found = [json.loads(line) for line in lines if line.strip()]
    rows = [
        Row(path.stem, Pair(r["claim"], r["passage"]), r["label"], r["group"], stance == "refute")
        for r in found
        if (stance := r.get("stance")) != "irrelevant"
    ]
    return sorted(rows, key=lambda row: digest("\n".join(row.pair)))


def balanced(rows, start, count):
    classes = [[row for row in rows if row.supported is wanted] for wanted in (True, False)]
    return [row for members in classes for row in members[start : start + count]]


def gather(rows, cache):
    model = EntailmentModel(DEFAULT_MODEL)
    if any(len(claim_parts(row.pair.claim, model)) != 1 for row in rows):
        raise SystemExit("Leave out blank claims, and those of more than about 200 words.")
    plans = [Plan.make(*row.pair, model) for row in rows]
    stored = json.loads(cache.read_text()) if cache and cache.exists() else []
    readings = {Pair(*pair): Reading(*reading) for pair, reading in stored}
    readings |= model.read([text for plan in plans for text in plan.inputs if text not in readings])
    if cache:
        cache.write_text(json.dumps(list(readings.items())))
    for row, plan in zip(rows, plans, strict=True):
        row.evidence = plan.evidence(readings)


def fit(rows, false_pass):
    weights = regress(
        np.array([features(row.evidence) for row in rows]), np.array([r.supported for r in rows])
    )
    score = Recipe(FITTED.version, FITTED.thresholds, weights).score
    partial, no = (
        np.array([score(row.evidence) for row in rows if row.label == label])
        for label in ("partial", "no")
    )
    yes = float(np.quantile([*partial, *no], 1 - false_pass))
    between = max(np.arange(0, yes, 0.01), key=lambda t: (partial >= t).mean() + (no < t).mean())
    return Recipe(FITTED.version, Thresholds(round(yes, 2), round(float(between), 2)), weights)


def regress(x, y):
    """Ridge logistic regression by Newton's method. The constant column goes unpenalised."""
    penalty = RIDGE * np.diag(x.var(axis=0)) + 1e-6 * np.eye(x.shape[1])
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        gradient = x.T @ (p - y) + penalty @ weights
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + penalty, gradient)
    return tuple(round(float(weight), 3) for weight in weights)


def word_share(row):
    claim, passage = (re.findall(r"\w+", text.lower()) for text in row.pair)
    return np.isin(claim, passage).mean()


SCORERS = {
    "Word share": word_share,
    "One pass": lambda row: row.evidence.whole.entailment,
    "One pass plus twice the word share": lambda r: r.evidence.whole.entailment + 2 * word_share(r),
    "local": lambda row: row.score,
}


def auc(scores, supported):
    gaps = scores[supported][:, None] - scores[~supported]
    return (1 + np.sign(gaps).mean()) / 2


def redraws(rows):
    """Indexes of the rows, then of resamples of whole groups, whose rows stand or fall together."""
    groups = {}
    for index, row in enumerate(rows):
        groups.setdefault((row.source, row.group), []).append(index)
    members, random = list(groups.values()), np.random.default_rng(len(groups))
    picks = random.integers(len(members), size=(DRAWS, len(members)))
    return [np.arange(len(rows)), *(np.concatenate([members[i] for i in pick]) for pick in picks)]


def with_interval(values, digits=2):
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def share(rows, verdicts):
    if not rows:
        return "not measured"
    hits = np.array([row.verdict in verdicts for row in rows])
    rates = [hits[drawn].mean() for drawn in redraws(rows)]
    return f"{hits.sum()}/{len(rows)} = {with_interval(rates)}"


def by_source(rows):
    return {
        source: [r for r in rows if r.source == source] for source in {r.source: 0 for r in rows}
    }


def report_auc(rows):
    sources = by_source(rows)
    print("AUC", *(f"{name}, {len(part)}" for name, part in sources.items()), "mean", sep=" | ")
    means = {}
    for name, scorer in SCORERS.items():
        columns = []
        for part in sources.values():
            scores, labels = np.array([*map(scorer, part)]), np.array([r.supported for r in part])
            columns.append([auc(scores[drawn], labels[drawn]) for drawn in redraws(part)])
        means[name] = np.mean(columns, axis=0)
        print(name, *map(with_interval, [*columns, means[name]]), sep=" | ")
    for name in list(SCORERS)[:-1]:
        print(f"Gain over {name.lower()}: {with_interval(means['local'] - means[name], 3)}")


def report_errors(rows):
    print("Errors | false passes | false fails")
    for name, part in (by_source(rows) | {"all": rows}).items():
        passes = share([row for row in part if not row.supported], {"yes"})
        fails = share([row for row in part if row.supported], {"partial", "no"})
        print(name, passes, fails, sep=" | ")
    print("Label | judged yes | judged partial | judged no")
    for label in ("yes", "partial", "no"):
        part = [row for row in rows if row.label == label]
        print(label, *(share(part, {verdict}) for verdict in ("yes", "partial", "no")), sep=" | ")


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--fit", type=int, default=100, help="rows to fit on, per class and file")
    parser.add_argument("--extra", type=int, default=40, help="further rows, only to measure on")
    parser.add_argument("--false-pass", type=float, default=0.2, help="sets the `yes` threshold")
    parser.add_argument("--cache", type=Path, help="a file that keeps the model's readings")
    return parser.parse_args()


def main():
    options = arguments()
    sources = [read_rows(path) for path in options.files]
    fitting = [row for rows in sources for row in balanced(rows, 0, options.fit)]
    extra = [row for rows in sources for row in balanced(rows, options.fit, options.extra)]
    refuted = [row for rows in sources for row in rows if row.refuted]
    everything = fitting + extra + refuted
    gather(everything, options.cache)
    recipes = [fit([r for r in fitting if r.fold != k], options.false_pass) for k in range(FOLDS)]
    for row in everything:
        row.score = recipes[row.fold].score(row.evidence)
        row.verdict = verdict_for(row.score, recipes[row.fold].thresholds)
    report_auc(fitting + extra)
    report_errors(fitting + extra)
    print("Refuted claims passed:", share(refuted, {"yes"}))
    if extra:
        print("\nThe extra rows alone:")
        report_auc(extra)
    print("\nFITTED =", fit(fitting, options.false_pass))


if __name__ == "__main__":
    main()
