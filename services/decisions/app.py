"""The decisions service's process."""

from fastapi import FastAPI

from peerage.shared.runtime.service import Backend, service_app


def create_app(backend: Backend) -> FastAPI:
    return service_app("decisions", backend, handlers=f"{__package__}.jobs")
