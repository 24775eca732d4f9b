"""Array routines that more than one service uses."""
