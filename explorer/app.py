"""Assemble the web application from the page, the routes and the middleware."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ..api import SemlbdError, Workspace
from . import card_routes, import_routes, openapi, routes, table_routes, task_routes
from .responses import handle_error
from .security import SecurityMiddleware
from .workers import ConcurrencyLimits


def create_app(workspace: Workspace) -> FastAPI:
    """Return the ASGI application that serves the page, the data of `workspace` under /api, and /docs."""
    # FastAPI's documentation pages are disabled, since they load scripts from other hosts.
    app = FastAPI(openapi_url=None, generate_unique_id_function=lambda route: route.name)
    limits = ConcurrencyLimits()
    app.include_router(table_routes.create_router(workspace, limits), prefix="/api")
    app.include_router(routes.create_router(workspace, limits), prefix="/api")
    app.include_router(card_routes.create_router(workspace, limits), prefix="/api")
    app.include_router(task_routes.create_router(workspace, limits), prefix="/api")
    app.include_router(import_routes.create_router(workspace), prefix="/api")
    app.include_router(openapi.create_router(app))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    for error_type in (HTTPException, SemlbdError, OSError, RequestValidationError):
        app.add_exception_handler(error_type, handle_error)
    app.add_middleware(SecurityMiddleware)
    # With DNS rebinding, another site's name resolves to this machine, and its requests would be same-origin.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
    return app
