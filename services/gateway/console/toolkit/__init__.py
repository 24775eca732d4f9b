"""What the pages are built from: guarded routes, forms, lists and edits."""
