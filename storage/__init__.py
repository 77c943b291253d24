"""All that knows Redis. It never imports `worker`."""
