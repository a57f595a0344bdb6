"""How fragile a model is, and where: for any `Fit`, whether it was solved here or elsewhere."""
