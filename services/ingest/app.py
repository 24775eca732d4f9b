"""Creates the ingest service's application."""

from fastapi import FastAPI

from peerage.shared.runtime.service import Backend, service_app


def create_app(backend: Backend) -> FastAPI:
    return service_app("ingest", backend, f"{__package__}.jobs", f"{__package__}.queries")
