"""What the sandbox's other parts share."""
