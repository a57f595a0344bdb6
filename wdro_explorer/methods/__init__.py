"""How it is answered: exact solvers, worst cases and their certifier, smoothing and SGD."""
