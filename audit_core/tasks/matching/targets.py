"""The rate of false accepts that sets a matcher's threshold, where one does."""

from audit_core.config import DEFAULT_TARGET_FMR, DEFAULT_TARGET_FPIR, AuditConfig
from audit_core.errors import AuditError


def target_fmr(config: AuditConfig) -> float | None:
    if config.target_fpir is not None:
        raise AuditError(
            "--target-fpir is a rate for a search of a gallery, and verification compares one "
            "pair at a time. Give --target-fmr, or give --task identify."
        )
    return config.target_fmr or _unless_chosen_otherwise(DEFAULT_TARGET_FMR, config)


def target_fpir(config: AuditConfig) -> float | None:
    if config.target_fmr is not None:
        raise AuditError(
            "--target-fmr is a rate for one comparison, and a search makes one for each person in "
            "the gallery. Give --target-fpir, the share of searches for a stranger that may return "
            "somebody, or give --task verify."
        )
    return config.target_fpir or _unless_chosen_otherwise(DEFAULT_TARGET_FPIR, config)


def _unless_chosen_otherwise(default: float, config: AuditConfig) -> float | None:
    """None when the threshold is given, or follows from the costs."""
    chosen = config.threshold is not None or config.least_cost or config.has_costs
    return None if chosen else default
