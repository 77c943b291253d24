"""The API, the pages and the editor's desk."""
