"""Running platforms: pulling a conference folder from one, and pushing results back."""
