"""The format number that saved results and configurations carry."""

from audit_core.errors import AuditError


def check_format(found: object, newest: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise AuditError(f"This is not an Evenfold {what}: its format is {found!r:.40}.")
    if found > newest:
        raise AuditError(
            f"This {what} has format {found}, and this Evenfold reads up to format {newest}. "
            "Upgrade Evenfold to open it."
        )
