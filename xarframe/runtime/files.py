"""Opens output files so that a failure never damages what was there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xarframe.errors import InputError, Place


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[IO[bytes]]:
    """A stream whose content takes the file's place only once it is whole."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as stream:
                if mode is not None:
                    draft.chmod(mode)
                elif target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror or error}", Place(str(path))) from None


def require_folder(path: Path) -> None:
    """Fail before the work rather than after it."""
    if not path.parent.is_dir():
        raise InputError(f"cannot write this file: there is no folder {path.parent}", Place(str(path)))
