"""The checks of reviews. Each has a function `find`, which takes `WrittenReviews`."""
