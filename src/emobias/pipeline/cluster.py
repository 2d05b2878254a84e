"""Independent trainings as Prefect tasks on Ray. A task carries all its input, so workers need no shared disk."""

import logging
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import emobias
from emobias.core.errors import EmobiasError, TransientError, require_extra
from emobias.core.parallel import Outcome, Task
from emobias.core.progress import progress
from emobias.pipeline.params import Compute

LOCAL = "local"
WORKER_DEATHS = 3


class RayMap:
    def __init__(self, compute: Compute) -> None:
        self.address, self.gpu_share = compute.ray or LOCAL, compute.gpu_share

    def __call__(self, work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterator[Outcome]:
        if not tasks:
            return
        if self.address == LOCAL or is_loopback(self.address):
            # Ray reads this on import. Whatever its name says, it keeps Ray on loopback on every system.
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        prefect_ray = require_extra("prefect_ray", "ray")
        import ray
        from prefect import flow, task
        from prefect.cache_policies import NO_CACHE
        from prefect.settings import PREFECT_API_URL, PREFECT_LOGGING_LEVEL, temporary_settings
        from prefect_ray.context import remote_options

        api = _connect(self.address)
        share = self.gpu_share if ray.cluster_resources().get("GPU") else 0
        # Results are users' data, so they travel through Ray, and Prefect stores none.
        remote = task(_attempt, name=work.__name__.strip("_"), cache_policy=NO_CACHE, persist_result=False)

        @flow(name="fan-out", flow_run_name=description, task_runner=prefect_ray.RayTaskRunner())
        def fan_out() -> Iterator[Any]:
            # Ray ends a worker after one GPU task unless `max_calls` is 0, and the next would load the model again.
            with remote_options(num_gpus=share, max_retries=WORKER_DEATHS, max_calls=0):
                # As one opaque object, or Prefect would search every array and text for futures.
                futures = [remote.submit(partial(work, one)) for one in tasks]
            for future in progress(futures, description):
                yield future.result()

        with temporary_settings({PREFECT_API_URL: api, PREFECT_LOGGING_LEVEL: "WARNING"}):
            yield from fan_out()


def _attempt(order: Callable[[], Outcome]) -> Outcome:
    return order()


@cache
def _connect(address: str) -> str:
    """Starts or joins Ray once for the process, and returns the Prefect API that workers report to."""
    from prefect.server.api.server import SubprocessASGIServer
    from prefect.settings import PREFECT_API_URL

    api = PREFECT_API_URL.value()
    if address != LOCAL and not is_loopback(address) and (not api or is_loopback(api)):
        raise EmobiasError(
            f"The workers of {address} must reach Prefect. Set PREFECT_API_URL to a server that they can reach."
        )
    logging.getLogger("prefect").setLevel(logging.WARNING)
    _join(address)
    if api:
        return str(api)
    server = SubprocessASGIServer()  # It stops with this process.
    server.start(timeout=120)
    return str(server.api_url)


def _join(address: str) -> None:
    import ray

    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == LOCAL:
        # Ray would keep its token in the home that is about to be swapped.
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())
        workers = {"env_vars": {"HOME": str(Path.home())}}
        with home_that_names_no_cloud():
            ray.init(LOCAL, include_dashboard=False, runtime_env=workers, **options)
        return
    try:
        # The driver's code goes along, so that workers can't run another version of it.
        ray.init(address, runtime_env={"py_modules": [emobias]}, **options)
    except ray.exceptions.AuthenticationError as error:
        raise EmobiasError(f"Ray at {address} needs its token. Put it in RAY_AUTH_TOKEN.") from error
    except ConnectionError as error:
        raise TransientError(f"Can't reach Ray at {address}. Check compute.ray and the cluster.") from error


@contextmanager
def home_that_names_no_cloud() -> Iterator[None]:
    """Without this file in its home, a Ray head asks the clouds' metadata services, even with usage statistics off."""
    before, home = str(Path.home()), _scratch_home().name
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ["HOME"] = home
    try:
        yield
    finally:
        os.environ["HOME"] = before


@cache
def _scratch_home() -> TemporaryDirectory[str]:
    """Kept until the process ends, since Ray reads it some time after it has started."""
    return TemporaryDirectory()


def is_loopback(address: str) -> bool:
    host = urlsplit(address if "//" in address else f"//{address}").hostname or ""
    return host in ("localhost", "::1") or host.startswith("127.")
