"""Measurements of speed and validity, beside the peers."""
