"""What is computed once for each document: word counts and embeddings."""
