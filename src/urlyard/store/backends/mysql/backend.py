"""A store on MySQL or MariaDB. Which of them it is, the server itself says."""

import math
import re
from contextlib import closing, suppress

from urlyard.errors import StoreError
from urlyard.store.backends.mysql.errors import translated
from urlyard.store.backends.mysql.options import connection_arguments
from urlyard.store.backends.mysql.session import MySQLSession
from urlyard.store.backends.mysql.wire import Wire
from urlyard.store.backends.server.backend import Server
from urlyard.store.backends.server.errors import too_old

# Before these, ANALYZE TABLE holds up readers.
_OLDEST = {"MySQL": (8, 0, 24), "MariaDB": (10, 6)}
# Compare by code point, with no padding. Plain utf8mb4_bin ignores trailing spaces.
_COLLATIONS = {"MySQL": "utf8mb4_0900_bin", "MariaDB": "utf8mb4_nopad_bin"}
_DAY = 86_400


class MySQL(Server):
    functions_dialect = "mysql"

    def connect(self) -> MySQLSession:
        wire = self._dial()
        try:
            collation = _COLLATIONS[supported_product(self.label, wire.version)]
            session = MySQLSession(wire, self.label, collation, self._kill, self.connect)
            lock_wait = math.ceil(min(max(self.settings.wait, 1), _DAY))
            # The sort settings let ORDER BY see the whole of the longest URL.
            session.execute(
                f"""
                SET NAMES utf8mb4 COLLATE {collation}, autocommit = 0,
                    sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_BACKSLASH_ESCAPES,ANSI_QUOTES',
                    sql_safe_updates = 0, sql_big_selects = 1, unique_checks = 1,
                    sql_select_limit = 18446744073709551615,
                    max_sort_length = 2100000, sort_buffer_size = 67108864,
                    tmp_table_size = 134217728, max_heap_table_size = 134217728,
                    net_write_timeout = {_DAY}, wait_timeout = {_DAY},
                    lock_wait_timeout = {lock_wait}, innodb_lock_wait_timeout = {lock_wait}
                """  # noqa: E501
            )
            session.largest_packet = session.count("SELECT @@max_allowed_packet")
        except BaseException:
            wire.close()
            raise
        return session

    def _dial(self) -> Wire:
        with translated(self.label, connecting=True):
            return Wire(**connection_arguments(self.address))

    def _kill(self, thread_id: int) -> None:
        """Stop another connection's statement. Any user may do so to their own."""
        with suppress(StoreError), closing(self._dial()) as wire, translated(self.label):
            wire.send(f"KILL QUERY {thread_id}")


def supported_product(label: str, version: str) -> str:
    """`MySQL` or `MariaDB`, from the version in the server's greeting."""
    product = "MariaDB" if "MariaDB" in version else "MySQL"
    # MariaDB 10 puts 5.5.5- first, for the sake of old clients.
    number = version.removeprefix("5.5.5-").partition("-")[0]
    if tuple(map(int, re.findall("[0-9]+", number))) < _OLDEST[product]:
        raise too_old(label, product, number, ".".join(map(str, _OLDEST[product])))
    return product
