"""The judge that runs an entailment model on this machine."""
