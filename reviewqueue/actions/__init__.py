"""Every write. Each action is one transaction that checks, writes and leaves its history."""
