"""`svodka` with the limits on its search for candidates lifted, to measure what they cost in quality."""

from worker.similarity import articles, groups, profiles

articles.INDEXED_KEYS, articles.POSTINGS_READ, articles.CANDIDATE_FLOOR = profiles.WIDTH, 2000, 0.0
articles.CANDIDATES *= 6
groups.LINKS_AN_ARTICLE *= 6

if __name__ == "__main__":
    from worker.cli.app import main

    main()
