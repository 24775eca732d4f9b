"""Reviewer expertise, assignment and decisions for conferences.

Programs use `peerage.client.Client` against a server, or `peerage.embedded.start` without one.
"""
