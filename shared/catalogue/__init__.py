"""A conference's records in the database: one way in for files and requests, and the ways out."""
