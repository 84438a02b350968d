"""Time and peak memory, with the peers in the same run."""
