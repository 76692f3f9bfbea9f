"""Loads the libraries in the process that services are forked from."""

import gc
from importlib import import_module

from numba.core.registry import cpu_target

# Not polars, which starts threads as it is loaded, nor grpc. So nothing of Stepwell's, either.
for library in (
    *("numpy", "networkx", "scipy.special", "scipy.linalg", "scipy.optimize", "scipy.sparse", "lightgbm"),
    *("sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite", "alembic.command", "psycopg"),
    *("faststream.kafka", "aiokafka.admin", "fastapi", "uvicorn", "pydantic_settings", "typer", "rich.console"),
    *("google.protobuf.json_format", "markdown_it", "jinja2", "joserfc.jwk", "httpx2", "filelock"),
):
    import_module(library)

# What numba does before it loads its first kernel.
cpu_target.target_context.refresh()
gc.freeze()
