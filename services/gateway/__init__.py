"""The gateway: authorises callers, stores what they send, and shows stored results."""
