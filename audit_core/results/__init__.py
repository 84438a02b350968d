"""What an audit found, as plain data that every output can draw."""
