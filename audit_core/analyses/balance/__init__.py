"""The parts of the answer to "who is in the data?", which `representation` joins."""
