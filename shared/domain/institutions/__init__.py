"""Where people work: reading names and domains, and telling when two mean one institution."""
