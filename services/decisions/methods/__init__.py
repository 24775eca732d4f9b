"""The methods of deciding, as functions over arrays."""
