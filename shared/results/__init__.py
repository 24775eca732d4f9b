"""The runs that jobs leave behind, and which of them is current."""
