"""One function for each thing that a user can do.

An action checks permission, validates, writes, and adds an entry to the audit log. REST routes,
pages and SWORD only parse a request, call an action or a reader, and render the result.
"""
