"""Small uploads for the dashboard's tests."""

import numpy as np
import pandas as pd


def csv(name, frame):
    return name, frame.to_csv(index=False).encode()


def scores():
    """Site a: ten negatives scoring 0.1 and ten positives 0.9. Site b: 0.4 and 0.6."""
    frame = pd.DataFrame(
        {
            "site": np.repeat(["a", "b"], 20),
            "label": np.tile(np.repeat([0, 1], 10), 2),
            "score": np.repeat([0.1, 0.9, 0.4, 0.6], 10),
        }
    )
    return csv("scores.csv", frame)


def features(people=60, rows_each=4, prefix="p"):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(people), rows_each)
    label = rng.integers(0, 2, len(person))
    return pd.DataFrame(
        {
            "subject": [f"{prefix}{number}" for number in person],
            "sex": np.array(["F", "Female", "male"])[person % 3],
            "age": 20 + person % 50,
            "label": label,
            "x1": label + rng.normal(size=len(person)),
            "x2": rng.normal(size=len(person)),
        }
    )
