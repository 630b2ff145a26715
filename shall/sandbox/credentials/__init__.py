"""Adding each kind of credential outside."""
