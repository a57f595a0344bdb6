"""What is asked: losses, the ground cost, problems, closed-form risk and frozen results."""
