"""Compiles kernels with numba, keeps them on disk, and says so when the user must wait."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **more: Any) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", **more)(function)
    with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added in any order, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined_kernel(function: Function) -> Function:
    """A step of other kernels that is too short to be worth a call."""
    return kernel(function, inline="always")


class _FirstRunNotice(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("ratercheck.")
        if ours and not self.said:
            self.said = True
            print(
                "ratercheck: compiling for this machine (first run only)",
                file=sys.stderr,
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
