"""What every service stands on. docs/architecture.md has a map of its layers."""
