"""The JSON that the REST API takes and gives. The gateway, the services and the client share it."""
