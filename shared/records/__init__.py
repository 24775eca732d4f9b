"""A conference's records in the database: `writer` changes them, and the others read them."""
