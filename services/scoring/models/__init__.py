"""Models of expertise, as functions over arrays."""
