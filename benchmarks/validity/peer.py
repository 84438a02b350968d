"""fairlearn's bootstrap, which resamples rows, on the same draws as Evenfold's interval."""

import numpy as np
from fairlearn.metrics import MetricFrame, mean_prediction

from audit_core.measures.estimates import overall
from audit_core.measures.metrics import ERROR_RATE
from benchmarks.validity.coverage import draw_errors, holds
from benchmarks.validity.people import row_trials

_RESAMPLES = 100


def coverages(draws, people, truth):
    rng, held = np.random.default_rng(0), []
    for draw in range(draws):
        person, wrong = draw_errors(rng, people, truth)
        theirs = MetricFrame(
            metrics=mean_prediction,
            y_true=wrong,
            y_pred=wrong * 1.0,
            sensitive_features=np.zeros(len(wrong), dtype=int),
            n_boot=_RESAMPLES,
            ci_quantiles=[0.025, 0.975],
            random_state=draw,
        ).overall_ci
        ours = overall(row_trials(ERROR_RATE, person, wrong)).limits()
        held.append((holds(ours, truth), holds(theirs, truth)))
    return np.mean(held, axis=0)
