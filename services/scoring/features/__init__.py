"""The features that are computed once for each document: word counts and embeddings."""
