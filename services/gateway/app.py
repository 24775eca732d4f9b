"""The gateway's process: the REST API, with SWORD and the console."""

from fastapi import FastAPI

from peerage.services.gateway import console
from peerage.services.gateway.rest import app as rest
from peerage.services.gateway.sword import routes as sword
from peerage.shared.runtime.service import Backend


def create_app(backend: Backend) -> FastAPI:
    app = rest.create_app(backend, reminds=True)
    for router in (sword.router, *console.ROUTERS):
        app.router.routes += router.routes
    console.install(app)
    return app
