"""From a `Dataset` to trials: one evaluation for each kind of audit."""
