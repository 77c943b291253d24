"""The wire formats, and the ends that carry them: Kafka, files and feeds."""
