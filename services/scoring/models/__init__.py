"""Models of reviewer expertise, which score each paper against each reviewer."""
