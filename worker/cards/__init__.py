"""What a reader sees of an event or story."""
