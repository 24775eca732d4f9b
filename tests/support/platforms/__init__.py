"""Stand-ins for running platforms, on loopback."""
