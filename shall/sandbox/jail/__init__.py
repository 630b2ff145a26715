"""The walls: which files there are inside, and starting a command there."""
