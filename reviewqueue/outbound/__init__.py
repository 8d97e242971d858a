"""Webhooks on the wire: where they may go, what they look like, and sending one."""
