"""`python -m emobias.flows.prefect_server HOST PORT`: Prefect's server, whose transactions queue for SQLite.

A transaction that reads and then writes fails at once if another wrote in between, whatever the database's timeout.
A request then gets a 503, and the record of a task can be lost. With `BEGIN IMMEDIATE` it waits for its turn.
"""

import sys
from contextlib import AbstractAsyncContextManager
from typing import Any

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.settings import PREFECT_API_DATABASE_CONNECTION_URL


class ImmediateTransactions(AioSqliteConfiguration):
    def begin_transaction(self, session: Any, with_for_update: bool = False) -> AbstractAsyncContextManager[Any]:
        return super().begin_transaction(session, with_for_update=True)


if __name__ == "__main__":
    if (database := PREFECT_API_DATABASE_CONNECTION_URL.value()).startswith("sqlite"):
        set_database_config(ImmediateTransactions(connection_url=database))
    uvicorn.run(create_app(final=True), host=sys.argv[1], port=int(sys.argv[2]), log_level="warning")
