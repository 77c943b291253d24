"""The loops of the pipeline, each steppable one turn at a time."""
