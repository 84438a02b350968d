"""Scores computed from embeddings for the pairs of a list, and for no others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats, Ints, combined
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.labels import TRIAL_CLASSES
from audit_core.measures.metrics import FAILURE_TO_ACQUIRE
from audit_core.measures.trials import AnyTrials, Trials
from audit_core.parallel import parallel_map
from audit_core.progress import Progress
from audit_core.sorting import rising
from audit_core.tasks.matching.capture_findings import capture_findings
from audit_core.tasks.matching.matcher import Matcher, build_matcher, cosines
from audit_core.tasks.verify.trial_table import TrialTable

_PAIRS_A_PIECE = 1 << 16
_CACHED_BYTES = 1 << 22
_VALUES_AT_ONCE = 1 << 17  # so that both sides stay in the processor's cache


class ListedPairs(TrialTable):
    """A table of trials whose scores come from the captures. A trial counts for its probe."""

    def __init__(self, captures: Dataset, progress: Progress) -> None:
        assert captures.pairs is not None
        matcher = build_matcher(captures)
        # The list says what to compare, copies too.
        matcher = replace(matcher, copied=np.zeros_like(matcher.copied))
        pairs = captures.pairs.among(np.flatnonzero(matcher.usable), captures.rows)
        reference, probe = np.flatnonzero(matcher.usable)[[pairs.reference, pairs.probe]]
        person, other = captures.person[probe], captures.person[reference]
        genuine = person == other if pairs.genuine is None else pairs.genuine
        similarity = _similarities(matcher, reference, probe, progress)
        trials = replace(
            captures,
            config=captures.config.replace(distance=matcher.direction.distance),
            person=person,
            cell=captures.cell[probe],
            other_person=other,
            other_cell=captures.cell[reference],
            label=genuine.astype(np.intp),
            classes=TRIAL_CLASSES,
            scores={matcher.metric: -similarity if matcher.direction.distance else similarity},
        )
        super().__init__(trials, matcher.metric)
        self.units = matcher.units
        self.findings = [*self.findings, *capture_findings(captures, matcher)]
        self._captures, self._probe = captures, probe
        self._failures = np.append(np.flatnonzero(~matcher.usable), captures.pairs.stand_ins)

    def trials(self, threshold: float, progress: Progress) -> dict[str, AnyTrials]:
        found = super().trials(threshold, progress)
        if len(self._failures):
            captures = self._captures
            assert captures.pairs is not None
            rows = np.arange(captures.rows)
            failed = np.bincount(self._failures, minlength=len(rows)).astype(float)
            tried = 1.0 + np.bincount(captures.pairs.stand_ins, minlength=len(rows))
            failures = Trials.of_rows(FAILURE_TO_ACQUIRE, captures, rows, failed, tried)
            found[FAILURE_TO_ACQUIRE.name] = failures
        return found

    def genuine_errors(self, threshold: float, progress: Progress) -> Trials:
        """By capture, which is what the analyses take a row to be."""
        trials = super().genuine_errors(threshold, progress)
        probe = self._probe[trials.row]
        errors, count = np.bincount(probe, trials.outcome), np.bincount(probe, trials.count)
        rows = np.flatnonzero(count)
        return Trials.of_rows(trials.metric, self._captures, rows, errors[rows], count[rows])


def _similarities(matcher: Matcher, first: Ints, second: Ints, progress: Progress) -> Floats:
    """In double precision. A cosine takes one product a pair, since the lengths are shared."""
    features = matcher.features
    # Fetching rows is the dear part. In this order, both sides' are mostly in the cache already.
    block = second // max(1, _CACHED_BYTES // features[0].nbytes)
    _, place = rising(combined(block, len(features), first), np.arange(len(first)))
    first, second = first.take(place), second.take(place)

    def score(start: int) -> Floats:
        one, other = (side[start : start + _PAIRS_A_PIECE] for side in (first, second))
        if matcher.metric != "cosine":
            return matcher.exact(one, other)
        dots = np.concatenate(list(_products(features, one, other)))
        return cosines(dots, matcher.squares[one] * matcher.squares[other]) + matcher.offset

    starts = range(0, len(first), _PAIRS_A_PIECE)
    pieces: list[Floats] = [np.empty(0)]
    for piece in parallel_map(score, starts, len(starts)):
        progress("Scoring the listed pairs", (len(pieces) - 1) / len(starts))
        pieces.append(piece)
    scores = np.empty(len(place))
    scores[place] = np.concatenate(pieces)
    return scores


def _products(features: Floats, first: Ints, second: Ints) -> Iterator[Floats]:
    step = max(1, _VALUES_AT_ONCE // features.shape[1])
    for start in range(0, len(first), step):
        one, other = (features.take(side[start : start + step], 0) for side in (first, second))
        yield np.asarray(
            np.einsum("ij,ij->i", one, other, dtype=np.float64)
        )  # `vecdot` keeps the GIL
