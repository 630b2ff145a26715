"""What the person is told at exit: what was refused, and what was kept aside."""
