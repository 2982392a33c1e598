"""Libraries that come with an optional extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from splicevar.core.errors import SplicevarError

_EXTRAS = dict.fromkeys(("keras", "tensorflow", "sklearn", "scipy"), "train")
_EXTRAS |= dict.fromkeys(("matplotlib", "flask", "jinja2", "markupsafe"), "report")


@contextmanager
def naming_extras(extra: str | None = None) -> Iterator[None]:
    """Turn a failed import of such a library into an error that says what to install, by default its own extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in _EXTRAS:
            raise
        extra = extra or _EXTRAS[library]
        raise SplicevarError(
            f"this needs {library}; run: pip install 'splicevar[{extra}]' (in a clone: pip install '.[{extra}]')"
        ) from error
