"""The HTTP API, under /api/v1. A handler parses, calls one action or query, and answers."""
