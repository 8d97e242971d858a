"""The provenance gate: did the model see the text that it cites?"""

from citations.provenance.gate import ProvenanceGate

__all__ = ["ProvenanceGate"]
