"""Evenfold beside its peers, each with the ratio that the project holds itself to."""

import os
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.markdown import heading, row
from benchmarks.speed import long_tables, peers, timing, trials, work
from benchmarks.speed.inputs import Shape, write_csv
from benchmarks.speed.timing import EVENFOLD, apart, measure_command

# A ratio needs more runs of each side than a bare time does.
measure = partial(timing.measure, enough_seconds=15)


def run(seed, folder, only=None):
    heading("Beside the peers", "Work", "Evenfold", "Peer", "Peer's cost", "Speed-up", "Target")
    for name in only or COMPARISONS:
        COMPARISONS[name](seed, folder)


def _report(what, ours, peer_name, peer, least, most_mb=None, outcome=""):
    ratio = peer.seconds / ours.seconds
    met = ratio >= least and (most_mb is None or ours.peak_mb < most_mb)
    target = f"{least:.3g}×" + (f", {most_mb:,.0f} MB" if most_mb else "")
    if outcome:
        what += f" ({outcome} {ours.outcome:.4g} against {peer.outcome:.4g})"
    row(what, ours, peer_name, peer, f"{ratio:,.3g}×", f"{target}: {'met' if met else 'MISSED'}")


def _predictions(seed, folder):
    for per_person in (1, 20):
        shape = Shape(1_000_000, per_person)
        _report(
            f"Audit of 1,000,000 predictions, {per_person} a person",
            measure(work.audit, "predictions", shape, seed),
            "fairlearn, bare estimates",
            measure(peers.fairlearn, shape, seed),
            30,
        )
    _report(
        "Intervals for 10,000 predictions, 10 groups",
        measure(work.audit, "predictions", Shape(), seed),
        "fairlearn, 100 bootstrap draws",
        measure(peers.fairlearn, Shape(), seed, 100),
        300,
    )


def _folds(seed, folder):
    shape = Shape(100_000)
    ours, peer = (measure(side, shape, seed) for side in (work.folds, peers.stratified_group_folds))
    _report("Folds for 20,000 people", ours, "StratifiedGroupKFold", peer, 30, outcome="unevenness")


def _leave_one_out(seed, folder):
    for name, classes, scale, least in (
        ("neighbours, 2 classes", 2, False, 50),
        ("neighbours, 10 classes", 10, False, 50),
        ("ridge", 1, False, 50),
        ("neighbours, 2 classes", 2, True, 3),
        ("ridge", 1, True, 10),
    ):
        task, model = ("regress", "linear") if name == "ridge" else ("classify", "knn")
        shape = Shape(3000, 1, classes=classes, features=64)
        settings = {"validation": "leave-one-out", "models": [model], "scale": scale}
        _report(
            f"Leave-one-out audit, 3,000 × 64, {name}, {'scaled' if scale else 'unscaled'}",
            measure(work.audit, task, shape, seed, settings),
            "cross_val_predict",
            measure(peers.leave_one_out, task, shape, seed, scale),
            least,
            outcome="error",
        )


def _large_table(seed, folder):
    path = folder / "large.csv"
    for correlated, stratified_folds in ((False, (True, False)), (True, (False,))):
        shape = Shape(100_000, features=128, correlated=correlated)
        roles = apart(write_csv, "classify", shape, seed, path)
        if not correlated:
            ours, peer = measure(work.read, path), measure(peers.read_csv, path)
            most_mb = ours.idle_mb + 500
            _report("Reading a 100,000 × 131 CSV", ours, "pandas.read_csv", peer, 0.5, most_mb)
        ours = measure(work.audit_source, path, roles)
        what = f"Such a CSV to an audit, {'correlated' if correlated else 'independent'} features"
        for stratified in stratified_folds:
            folds = "stratified" if stratified else "plain"
            peer = measure(peers.audit_script, path, stratified)
            name = f"pandas, scikit-learn, fairlearn; {folds} folds"
            _report(what, ours, name, peer, 2.5, 1000, "error")


def _all_pairs(seed, folder):
    large, small = Shape(20_000, features=512), Shape(5000, features=512)
    ours, peer = (
        measure(work.audit, "verify", large, seed),
        measure(peers.matrix_product, large, seed),
    )
    _report("Verification, 20,000 × 512", ours, "The bare matrix product", peer, 1 / 2, 1000)
    what, ours = "Verification, 5,000 × 512", measure(work.audit, "verify", small, seed)
    if find_spec("score_analysis"):
        peer = measure(peers.score_analysis, small, seed)
        _report(what, ours, "NumPy and score-analysis, one EER", peer, 5)
    else:
        row(what, ours, "score-analysis", "", "", "Skipped: the peer needs Python 3.14")


def _trial_list(seed, folder):
    if data := os.environ.get("EVENFOLD_DATA"):
        scores = Path(data) / "voxceleb1_h" / "resnetse34v2_H-eval_scores.csv.gz"
        fields = {
            **{"scores": ["sc"], "subject": "ref_file", "other_subject": "com_file"},
            **{"subject_pattern": "^([^/]+)", "groups": ["Gender", "Nationality"]},
            **{"people": scores.with_name("vox1_meta.csv"), "people_id": "VoxCeleb1 ID"},
        }
        ours, peer = measure(work.audit_source, scores, fields), measure(peers.read_csv, scores)
        _report("VoxCeleb1-H, file to audit", ours, "pandas.read_csv alone", peer, 1 / 3)


def _benchmark(seed, folder):
    for form in trials.FORMS:
        path, fields = apart(trials.write_trials, form, 15_000_000, seed, folder)
        ours, peer = (
            measure(work.audit_source, path, fields),
            measure(trials.roc_script, form, path),
        )
        _report(f"15 million trials, {form}", ours, "pandas and one ROC", peer, 2, 1500)


def _hundred_million(seed, folder):
    for kind in long_tables.KINDS:
        path, fields = apart(long_tables.write_long_table, kind, 100_000_000, seed, folder)
        ours = timing.measure(work.audit_source, path, fields)
        met = "met" if ours.peak_mb < 4000 else "MISSED"
        row(f"100 million {kind}, Parquet", ours, "", "", "", f"4,000 MB: {met}")
        path.unlink()


def _listed_pairs(seed, folder):
    sides = trials.audit_listed_pairs, trials.gather_and_dot
    ours, peer = (measure(side, 1_000_000, seed) for side in sides)
    _report("A million listed pairs, 512 wide", ours, "NumPy's gather and dot, one ROC", peer, 2)


def _many_groups(seed, folder):
    ours = measure(work.audit_of_crossings, 20_000, 490, seed)
    met = "met" if ours.seconds < 7.1 else "MISSED"
    row("Three columns of 490 groups, 20,000 rows", ours, "", "", "", f"7.1 s: {met}")


def _start_up(seed, folder):
    ours = measure_command(EVENFOLD, "--help")
    peer = measure_command(sys.executable, "-c", "import sklearn, pandas")
    _report("`evenfold --help`", ours, "Importing scikit-learn and pandas", peer, 4)


COMPARISONS = {
    "predictions": _predictions,
    "folds": _folds,
    "leave-one-out": _leave_one_out,
    "csv": _large_table,
    "all-pairs": _all_pairs,
    "trial-list": _trial_list,
    "benchmark": _benchmark,
    "hundred-million": _hundred_million,
    "listed-pairs": _listed_pairs,
    "many-groups": _many_groups,
    "start-up": _start_up,
}
