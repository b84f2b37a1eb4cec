"""The variables that preload this folder's libraries into a program. Each .cc file says more."""

import struct
from pathlib import Path

from tests.support.project import BUILD


def preload(library, **variables):
    texts = {name: str(value) for name, value in variables.items()}
    return {"LD_PRELOAD": str(BUILD / f"tests/lib{library}.so")} | texts


def fault(kind, at, log):
    """The file `log` appears if the program gets as far as that call to the disk."""
    log.unlink(missing_ok=True)
    return preload("fault", WEIR_FAULT_KIND=kind, WEIR_FAULT_AT=at, WEIR_FAULT_LOG=log)


def lock_timeout(seconds):
    return preload("clock", WEIR_BUSY_MILLISECONDS=seconds * 1000)


class Clock:
    """The clocks of a program that was started with `variables`. They keep running."""

    def __init__(self, folder):
        self.path = Path(folder, "clock")
        self.path.touch()
        self.variables = preload("clock", WEIR_CLOCK=self.path)
        self.set_ahead()

    def set_ahead(self, wall=0, steady=0):
        """By whole seconds, of the machine's clocks."""
        with self.path.open("r+b") as file:  # The program has it mapped, so it must not shrink.
            file.write(struct.pack("qq", wall, steady))
