"""One module a command, each with `run(options)`, which returns the exit code."""
