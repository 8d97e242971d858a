"""A provider call, logged as {"request", "response"}, is recognised by its response's shape."""

from citations.formats.providers.batches import failure, taken_from_batch_row
from citations.formats.providers.recognising import read_call
from citations.formats.providers.widening import claims_of

__all__ = ["claims_of", "failure", "read_call", "taken_from_batch_row"]
