"""Suspect labels in `digits` with a tenth of its labels flipped, against cleanlab.

`python -m tests.analyses.causes.flipped_digits` prints the figures that the manual quotes.
"""

import numpy as np
from cleanlab.filter import find_label_issues

from audit_core import run_audit
from audit_core.dataset.examples import EXAMPLES
from audit_core.tasks.supervised.causes.suspect_labels import doubt_classes


def precision_and_recall(seed):
    """Ours, then cleanlab's, from the same out-of-fold probabilities."""
    example, random = EXAMPLES["digits"], np.random.default_rng(seed)
    table, label = example.build(), example.config.label
    flipped = random.permutation(len(table)) < round(len(table) / 10)
    table[label] = (table[label] + flipped * random.integers(1, 10, len(table))) % 10
    study = run_audit(table, example.config).study
    data, probabilities = study.dataset, study.evaluations[0].detail.probabilities
    ours = doubt_classes(probabilities, data.label, data.person).suspect
    theirs = find_label_issues(data.label, probabilities, n_jobs=1)
    return [(flipped[found].mean(), found[flipped].mean()) for found in (ours, theirs)]


if __name__ == "__main__":
    runs = np.array([precision_and_recall(seed) for seed in range(30)])
    for name, (precision, recall) in zip(("Evenfold", "cleanlab"), runs.mean(axis=0), strict=True):
        print(f"{name}: precision {precision:.3f}, recall {recall:.3f}")
    print(f"At least as good on both in {(runs[:, 0] >= runs[:, 1]).all(axis=1).sum()} of 30 runs")
