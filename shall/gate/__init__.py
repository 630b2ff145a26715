"""Decides a call. The only place where the rules, the history, the judge and the snapshots meet."""
