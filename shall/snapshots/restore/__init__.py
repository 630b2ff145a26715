"""Bringing saved state back. A plan is worked out first, as a value, and then carried out."""
