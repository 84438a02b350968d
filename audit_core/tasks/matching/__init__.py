"""What verification and identification share: scoring captures against each other."""

from audit_core.config import Trait

_CUTTING = Trait.TAKES_THRESHOLD | Trait.CUTS_SCORES
COMPARING = Trait.SCALES_FEATURES | Trait.MEASURES_DISTANCE
_SCORING = Trait.USES_FEATURES | COMPARING | Trait.ORDERS_SCORES
# A label is at least kept out of the features.
MATCHER_TRAITS = _CUTTING | _SCORING | Trait.JUDGES | Trait.READS_LABEL | Trait.MATCHES
MATCHER_DEFAULTS = {"metric": "cosine", "scale": False}
ONE_THRESHOLD = "One threshold serves every group, and a score exactly on it is a match."
