"""SWORD deposit, for platforms that send papers as they would to a repository."""
