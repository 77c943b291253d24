"""The editor's desk: one page and one API, over a gold file or over the live system."""
