"""Real Kafka and Redis servers on loopback, for tests and benchmarks."""
