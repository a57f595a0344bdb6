"""The few building blocks that every view is made of."""
