"""Running JAX on one thread of the CPU, whatever else the program does with JAX.

XLA splits its sums among the threads of a pool, so their rounding would depend on the number of
cores. JAX's own backends are never started: they would take a GPU's memory, or warn of one.
"""

import os
import threading
from collections.abc import Callable
from typing import Any

import jax
from jaxlib.xla_client import make_cpu_client

_POOL_SIZE = "PJRT_NPROC"  # the only way to set it; a client reads it once, as it is made
_COMPILER_OPTIONS = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
}
_environment = threading.Lock()


class Processor:
    """Two of these share no thread, so they can work side by side."""

    def __init__(self) -> None:
        with _environment:
            before, os.environ[_POOL_SIZE] = os.environ.get(_POOL_SIZE), "1"
            try:
                client: Any = make_cpu_client(asynchronous=False)
            finally:
                if before is None:
                    del os.environ[_POOL_SIZE]
                else:
                    os.environ[_POOL_SIZE] = before
        self._device = client.devices()[0]

    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """It takes and gives trees of arrays."""
        here = jax.sharding.SingleDeviceSharding(self._device)
        jitted = jax.jit(
            function, in_shardings=here, out_shardings=here, compiler_options=_COMPILER_OPTIONS
        )

        def call(*arguments: Any) -> Any:
            with jax.default_device(self._device), jax.enable_x64(False):
                return jitted(*arguments)

        return call
