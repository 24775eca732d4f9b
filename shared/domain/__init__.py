"""Rules about people, conflicts, forms and scales. Nothing here knows of SQL or HTTP."""
