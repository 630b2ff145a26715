"""Facts about this machine. Nothing here runs a program: a repository's configuration can name any."""
