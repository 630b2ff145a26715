"""Reading a project into its store."""
