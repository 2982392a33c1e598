"""The compiler for inner loops, and the cache of its machine code."""

import hashlib
import pickle
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps

from splicevar.core.files import replacing

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast math: where the compiler may reorder sums, freshly compiled and cached code can round differently.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# A kernel holds the functions and constants that it uses, from whichever file.
_CODE = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))))


class _Files:
    """In place of Numba's, which numbers its files without a lock, so that two jobs can swap each other's code.

    Each file is named after the signature, the CPU and the versions, and carries a checksum. Any fault only costs time.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder / f"kernels-{_CODE:08x}", name

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()[:16]}"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            data = self._path(key).read_bytes()
            if len(data) > 4 and zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
                return pickle.loads(data[4:])
        return None

    def save(self, key: Any, code: Any) -> None:
        if not self._folder.exists():
            for old in self._folder.parent.glob("kernels-*"):
                if old != self._folder:
                    shutil.rmtree(old, ignore_errors=True)
        self._folder.mkdir(exist_ok=True)
        data = dumps(code)
        with replacing(self._path(key)) as draft:
            draft.write_bytes(zlib.crc32(data).to_bytes(4) + data)


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base)  # type: ignore[assignment]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import its whole compiler, which takes half of a small job's time."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def inner_kernel(function: Function) -> Function:
    """A function that only kernels call. It cannot allocate, which spares it the counting of references."""
    options: dict[str, Any] = {**_OPTIONS, "_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile a function on first use and keep the machine code on disk. It runs without the GIL."""
    compiled = numba.njit(**_OPTIONS, nogil=True)(function)
    with suppress(RuntimeError):  # A container with no writable folder compiles on each run.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)
