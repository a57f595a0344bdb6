"""Work built on many solves: data, radius choice, audits and estimators."""
