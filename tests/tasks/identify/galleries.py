"""Tables for one-to-many searches, and those searches by brute force."""

import numpy as np

from tests.audits import audit_of
from tests.tasks.matching.builders import all_similarities, embedding_table


def identified(source, **settings):
    return audit_of(source, **{"task": "identify", "subject": "id", **settings})


def line_table():
    """Four people on a line, enrolled at 0, 10, 20 and 40. The last has no probe.

    probe  of  mate  nearest stranger  rank
      1    p0    1      p1 at 9         1
      5    p0    5      p1 at 5         2 (a tie)
     12    p1    2      p2 at 8         1
      3    p2   17      p0 at 3         3
    """
    places = [[0], [10], [20], [40], [1], [5], [12], [3]]
    person = [0, 1, 2, 3, 0, 0, 1, 2]
    return embedding_table(person, places, site=np.take(["a", "a", "b", "b"], person))


def two_sites(sizes, noise, seed=0, width=8):
    """Sites far apart and equally crowded; `noise` is each one's spread around a person."""
    random = np.random.default_rng(seed)
    site = np.repeat([0, 1], sizes)
    centres = random.normal(size=(len(site), width))
    centres[:, 0] += 20 * site
    person = np.repeat(np.arange(len(site)), 5)
    spread = np.take(noise, site[person])[:, None]
    features = centres[person] + spread * random.normal(size=(len(person), width))
    return embedding_table(person, features, site=np.take(["a", "b"], site[person]))


def brute_force(person, features, metric):
    """The probes' rows, the gallery's rows, each mate's score, and the scores with no mate."""
    first, second, similarity = all_similarities(features, metric)
    square = np.zeros((len(person), len(person)))
    square[first, second] = square[second, first] = similarity
    gallery = np.unique(person, return_index=True)[1]
    probes = np.delete(np.arange(len(person)), gallery)
    scores, own = square[np.ix_(probes, gallery)], person[probes, None] == person[gallery]
    return probes, gallery, scores[own], np.where(own, -np.inf, scores)


def findings_of(audit):
    return {finding.code: finding for finding in audit.findings}
