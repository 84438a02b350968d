"""Evidence particular to verification and identification."""
