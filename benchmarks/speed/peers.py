"""The same work as a user of the best-known peer would write it."""

import numpy as np
import pandas as pd

from benchmarks.speed.inputs import table
from benchmarks.speed.work import fold_input, unevenness


def _features(frame):
    return frame.filter(regex=r"^x\d+$").to_numpy()


def _metric_frame(label, guess, site, **options):
    from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
    from sklearn.metrics import zero_one_loss

    metrics = {"error": zero_one_loss, "fpr": false_positive_rate, "fnr": false_negative_rate}
    found = MetricFrame(
        metrics=metrics, y_true=label, y_pred=guess, sensitive_features=site, **options
    )
    return float(found.overall["error"])


def fairlearn(shape, seed, draws=None):
    frame, _ = table("predictions", shape, seed)
    options = {"n_boot": draws, "ci_quantiles": [0.025, 0.975]} if draws else {}
    return lambda: _metric_frame(frame["label"], frame["guess"], frame["site"], **options)


def stratified_group_folds(shape, seed):
    from sklearn.model_selection import StratifiedGroupKFold

    person, cells = fold_input(shape, seed)

    def work():
        fold = np.empty(len(person), dtype=int)
        for index, (_, test) in enumerate(StratifiedGroupKFold(5).split(person, cells, person)):
            fold[test] = index
        return unevenness(fold, cells)

    return work


def leave_one_out(task, shape, seed, scale):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import LeaveOneOut, cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    frame, _ = table(task, shape, seed)
    features, label = _features(frame).astype(float), frame["label"].to_numpy()
    model = KNeighborsClassifier() if task == "classify" else Ridge()
    model = make_pipeline(StandardScaler(), model) if scale else model

    def work():
        guess = cross_val_predict(model, features, label, cv=LeaveOneOut())
        return float(np.mean(guess != label if task == "classify" else abs(guess - label)))

    return work


def audit_script(path, stratified):
    """pandas, scikit-learn and fairlearn. Without stratified folds it does less than an audit."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    folds = StratifiedGroupKFold(5) if stratified else GroupKFold(5)

    def work():
        frame = pd.read_csv(path)
        model = make_pipeline(StandardScaler(), LogisticRegression())
        guess = cross_val_predict(
            model, _features(frame), frame["label"], groups=frame["subject"], cv=folds
        )
        return _metric_frame(frame["label"], guess, frame["site"])

    return work


def read_csv(path):
    return lambda: len(pd.read_csv(path))


def matrix_product(shape, seed):
    """Every pair's dot product in float32, in blocks, with nothing kept."""
    features = np.ascontiguousarray(_features(table("verify", shape, seed)[0]))
    block = np.empty((2000, len(features)), dtype=np.float32)

    def work():
        for start in range(0, len(features), len(block)):
            np.matmul(features[start : start + len(block)], features.T, out=block)

    return work


def score_analysis(shape, seed):
    from score_analysis import Scores

    frame, _ = table("verify", shape, seed)
    features, person = _features(frame), frame["subject"].to_numpy()

    def work():
        unit = features / np.linalg.norm(features, axis=1, keepdims=True)
        upper = np.triu(np.ones((len(unit), len(unit)), dtype=bool), 1)
        scores, genuine = (unit @ unit.T)[upper], (person[:, None] == person)[upper]
        Scores(pos=scores[genuine], neg=scores[~genuine]).eer()

    return work
