"""The names of the sources that a pair's score is blended from. Uploaded signals add their own."""

TEXT = "text"
SUBJECTS = "subjects"
BIDS = "bids"
