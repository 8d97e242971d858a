"""How often causes are proposed in simulated traffic, with and without a planted fault.

python -m tests.benchmarks.proposals [RUNS]
"""

import sys

from judges.statistics.proposals import explain
from tests.judges.simulated_failures import simulate

WHERE = {"surface": "shop", "assembly_version": "v41"}
PLANTED = {"reason": "span_not_in_prompt", **WHERE}


def main(runs):
    print("records   answers struck  any proposal  the fault, exactly and alone")
    for logged in (True, False):
        for share in (0, 0.2, 0.5):
            faults = [(WHERE, [PLANTED["reason"]], share)]
            found = [
                [finding.conditions for finding in explain(simulate(seed, 1500, logged, faults))]
                for seed in range(1000, 1000 + runs)
            ]
            exact = sum(conditions == [PLANTED] for conditions in found)
            name = "answers " if logged else "failures"
            print(
                f"{name}  {share:14.0%}  {sum(map(bool, found)):6} /{runs:4}  {exact:6} /{runs:4}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
