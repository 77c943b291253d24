"""What an operator sees of a running process: metrics, logs and probes."""
