"""Who is calling: API keys, and accounts on the console."""
