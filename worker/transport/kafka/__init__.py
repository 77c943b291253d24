"""All that knows kafka-python: connections, topics, reading, delivery, and the headers of what Svodka sends."""
