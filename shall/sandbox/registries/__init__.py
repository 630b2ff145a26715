"""Package registries: the user's settings go in with dummy logins, and the real ones are added outside.

Addresses stay as they are, so lock files and the project's own settings do too. The proxy therefore ends
TLS for the hosts that have a login.
"""
