"""The indexes of the two papers: lemmas, concepts and headlines, and related words."""
