"""The background work: snapshots between commands, and keeping the stores within their limits."""
