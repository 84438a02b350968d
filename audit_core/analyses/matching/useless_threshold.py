"""A threshold that rejects or accepts nearly everybody, in verification and in identification."""

from collections.abc import Iterator, Mapping

from audit_core.measures.metrics import FMR, FNIR, FNMR, Metric, shows_useless_threshold
from audit_core.results.section import Finding
from audit_core.results.wording import percent


def threshold_findings(pooled: Mapping[Metric, float], shown: str, units: str) -> Iterator[Finding]:
    """`pooled` has everyone's two error rates at the threshold, which is `shown` in `units`."""
    target = "--target-fmr" if FMR in pooled else "--target-fpir"
    for metric, rate in pooled.items():
        if not shows_useless_threshold(metric, rate):
            continue
        verb, advice = "accepts", f"Check that it is a {units}, on the data's own scale."
        if metric in (FNMR, FNIR):
            verb, advice = "rejects", f"Choose a looser --threshold or {target}, or other costs."
        text = (
            f"The threshold ({shown}) {verb} {'nearly ' if rate < 1 else ''}everybody: the "
            f"{metric.title} is {percent(rate)}. No group can be cleared there. {advice}"
        )
        yield Finding(f"{verb}_everybody", "high", text)
