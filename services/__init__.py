"""The five services. None imports another: they share a schema and talk through events."""
