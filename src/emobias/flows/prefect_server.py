"""`python -m emobias.flows.prefect_server HOST PORT`: Prefect's server, trying a request again while SQLite is busy.

A request that reads and then writes gets a 503 at once if another wrote in between, whatever the database's timeout.
Nothing of it was stored, and Prefect's own client sends it again. The UI and scripts don't.
"""

import asyncio
import random
import sys
from http import HTTPStatus
from typing import Any

import uvicorn
from prefect.server.api.server import create_app

ATTEMPTS, FIRST_PAUSE = 10, 0.02


class Retrying:
    """An ASGI application around another."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            return await self.app(scope, receive, send)
        request = [await receive()]
        while request[-1].get("more_body"):
            request.append(await receive())
        for attempt in range(ATTEMPTS):
            answer, fault = await self._attempt(scope, [*request], receive)
            if not answer or answer[0]["status"] != HTTPStatus.SERVICE_UNAVAILABLE:
                break
            await asyncio.sleep(random.uniform(0.5, 1.5) * FIRST_PAUSE * 2**attempt)
        for message in answer:
            await send(message)
        if fault:
            raise fault
        return None

    async def _attempt(self, scope: dict[str, Any], request: list[Any], receive: Any) -> tuple[list[Any], Any]:
        """Starlette answers for an error, and then raises it for the log."""
        answer: list[Any] = []

        async def replay() -> Any:
            return request.pop(0) if request else await receive()

        async def keep(message: Any) -> None:
            answer.append(message)

        try:
            await self.app(dict(scope), replay, keep)
        except Exception as error:
            return answer, error
        return answer, None


if __name__ == "__main__":
    uvicorn.run(Retrying(create_app(final=True)), host=sys.argv[1], port=int(sys.argv[2]), log_level="warning")
