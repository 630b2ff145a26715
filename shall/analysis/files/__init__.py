"""What the command does to files as it goes, which its later steps depend on."""
