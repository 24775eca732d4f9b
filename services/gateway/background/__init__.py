"""The loops that a gateway runs beside its requests."""
