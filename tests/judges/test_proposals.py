import pytest

from judges.statistics.proposals import explain
from tests.judges.simulated_failures import simulate

ON_V41 = {"surface": "shop", "assembly_version": "v41"}
CUT = (ON_V41, ["span_not_in_prompt"], 0.5)


def proposed(seed, **options):
    return [finding.conditions for finding in explain(simulate(seed, **options))]


@pytest.mark.parametrize("logged", [True, False])
@pytest.mark.slow
def test_ordinary_traffic_is_left_unexplained(logged):
    assert [seed for seed in range(20) if proposed(seed, logged=logged)] == []


@pytest.mark.parametrize("logged", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_fault_is_named_exactly_and_once(seed, logged):
    found = proposed(seed, logged=logged, faults=[CUT])
    assert found == [{"reason": "span_not_in_prompt", **ON_V41}]


def test_a_fault_with_two_reasons_is_named_by_their_suspect():
    fault = (ON_V41, ["span_not_in_prompt", "not_in_prompt"], 0.5)
    assert proposed(0, faults=[fault]) == [{"suspect": "truncation", **ON_V41}]


def test_two_faults_are_told_apart():
    source = {"surface": "help", "source_id": "help-1"}
    found = proposed(0, faults=[CUT, (source, ["no_support"], 0.9)])
    assert sorted(found, key=lambda conditions: conditions["surface"]) == [
        {"reason": "no_support", **source},
        {"reason": "span_not_in_prompt", **ON_V41},
    ]


def test_a_fault_on_every_surface_names_none():
    fault = ({"model": "other"}, ["quote_mismatch"], 0.5)
    assert proposed(0, faults=[fault]) == [{"reason": "quote_mismatch", "model": "other"}]
