#!/usr/bin/env python
"""The `reviewqueue` commands, beside Django's own."""

from reviewqueue.cli import manage

if __name__ == "__main__":
    manage()
