"""Synthetic embeddings and trial tables, and all-pairs scores by brute force."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd

from audit_core.tasks.verify import verification
from audit_core.tasks.verify.impostors import Limits
from tests.audits import audit_of

TRIAL_ROLES = {"subject": "probe", "other_subject": "reference", "scores": ["score"]}


def verified(source, **settings):
    return audit_of(source, task="verify", **settings)


def holding(**limits):
    """Audits inside it take the paths of a table that is too large for these limits."""
    return patch.object(verification.evaluate, "__defaults__", ((), Limits(**limits)))


def threshold_of(audit):
    (threshold,) = audit.tables["thresholds"]["threshold"]
    return threshold


def embedding_table(person, features, **columns):
    named = {f"e{index}": column for index, column in enumerate(np.asarray(features).T)}
    return pd.DataFrame({"id": [f"p{code}" for code in person], **columns, **named})


def without_copies(person, features):
    """The owners, with a new person for each row that repeats one of its own person's."""
    repeated = pd.DataFrame(features).assign(person=person).duplicated().to_numpy()
    return np.where(repeated, person.max() + np.cumsum(repeated), person)


def faces(people, captures, width=16, noise=(0.7, 0.7), seed=0):
    """Two sites of equal size; `noise` is the spread of each site's captures around a person."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), captures)
    spread = np.take(noise, person % 2)[:, None]
    features = random.normal(size=(people, width))[person]
    features += spread * random.normal(size=features.shape)
    return embedding_table(person, features, site=np.take(["a", "b"], person % 2))


def trial_table(people, each=20, shift=(0.0, 0.0), lure=(0.0, 0.0), seed=0):
    """Trials within two sites: `shift` lowers a site's genuine scores, `lure` raises the others."""
    random = np.random.default_rng(seed)
    probe = np.repeat(np.arange(people), 2 * each)
    genuine = np.arange(len(probe)) % 2 == 0
    stranger = (probe + 2 * random.integers(1, people // 2, len(probe))) % people
    site = probe % 2
    score = random.normal(size=len(probe))
    score += np.where(genuine, 4 - np.take(shift, site), np.take(lure, site))
    return pd.DataFrame(
        {
            "probe": [f"p{code}" for code in probe],
            "reference": [f"p{code}" for code in np.where(genuine, probe, stranger)],
            "site": np.take(["a", "b"], site),
            "score": score,
        }
    )


def all_similarities(features, metric):
    """Earlier row, later row and similarity of every pair; whole numbers give exact ties."""
    from scipy.spatial.distance import pdist

    first, second = np.triu_indices(len(features), 1)
    if metric != "cosine":
        return first, second, -pdist(features, metric.replace("manhattan", "cityblock"))
    if features.dtype.kind != "i":
        return first, second, 1 - pdist(features, "cosine")
    dots = (features @ features.T).tolist()
    signed_squares = [
        float(Fraction(dots[a][b] * abs(dots[a][b]), dots[a][a] * dots[b][b]))
        for a, b in zip(first, second, strict=True)
    ]
    return first, second, np.sign(signed_squares) * np.sqrt(np.abs(signed_squares))


def reference_optima(genuine, impostor, prior=0.05):
    """The EER and the minimum cost, from scikit-learn's ROC."""
    from scipy.optimize import brentq
    from sklearn.metrics import roc_curve

    truth = np.r_[np.ones(len(genuine)), np.zeros(len(impostor))]
    fmr, hits, _ = roc_curve(truth, np.r_[genuine, impostor], drop_intermediate=False)
    fnmr, vertex = 1 - hits, np.arange(len(fmr))
    along = brentq(lambda at: np.interp(at, vertex, fmr - fnmr), 0, vertex[-1], xtol=1e-12)
    return np.interp(along, vertex, fmr), np.min(prior * fnmr + (1 - prior) * fmr)
