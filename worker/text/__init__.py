"""Words, lemmas, sentences, names and concepts, one module a language."""
