"""DuckDB 1.0, the oldest reader of a published file."""

import ctypes

from tests.support.servers import CACHE, require


class OldClient:
    """A file that is open in DuckDB 1.x, by way of that release's own library."""

    def __init__(self, path, mode):
        library = require(CACHE / "libduckdb-1.0.0/lib/libduckdb.so", "DuckDB 1.0")
        self.duckdb = duckdb = ctypes.CDLL(library)
        duckdb.duckdb_value_varchar.restype = ctypes.c_char_p
        config, self.database, self.connection = (ctypes.c_void_p() for _ in range(3))
        error = ctypes.c_char_p()
        duckdb.duckdb_create_config(ctypes.byref(config))
        duckdb.duckdb_set_config(config, b"access_mode", mode.encode())
        opened = ctypes.byref(self.database)
        assert not duckdb.duckdb_open_ext(bytes(path), opened, config, ctypes.byref(error)), error
        duckdb.duckdb_connect(self.database, ctypes.byref(self.connection))

    def ask(self, sql):
        result = ctypes.create_string_buffer(64)
        assert not self.duckdb.duckdb_query(self.connection, sql.encode(), result), sql
        first = ctypes.c_uint64(0)
        return self.duckdb.duckdb_value_varchar(result, first, first).decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.duckdb.duckdb_disconnect(ctypes.byref(self.connection))
        self.duckdb.duckdb_close(ctypes.byref(self.database))
