"""Statistics with no knowledge of tables: arrays in, numbers out."""
