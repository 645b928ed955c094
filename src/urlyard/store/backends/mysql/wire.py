"""A connection that hands out rows undecoded, and never a file.

PyMySQL's cursors decode a cell at a time, which makes a question that fetches rows twice as slow.
So rows are read through two private names, `_result` and `_rfile`, and the version is pinned.
"""

import socket
import ssl
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import pymysql
from pymysql.connections import MAX_PACKET_LEN
from pymysql.constants import CLIENT, CR
from pymysql.protocol import EOFPacketWrapper, MysqlPacket

from urlyard.store.backends.mysql.errors import CLEAR_PASSWORD_REFUSED

HEADER_BYTES = 4
"""Three for the size of what follows, and a serial number."""
_DATA_PACKET_BYTES = 16 * 1024
_READ_BYTES = 256 * 1024
_END, _ERROR = 0xFE, 0xFF
_CLEAR_LOGINS = ("mysql_clear_password", "dialog")


class Packets(NamedTuple):
    """Rows as they came. Each has a header, and then its cells, each led by its length."""

    data: bytes
    starts: list[int]
    """Of each row's header."""


class _Refusal:
    """In place of the driver's handler, which sends the password to any server that asks."""

    def __init__(self, _: object) -> None:
        pass

    def authenticate(self, _: object) -> NoReturn:
        raise pymysql.OperationalError(CLEAR_PASSWORD_REFUSED, "")


class Wire:
    def __init__(
        self,
        *,
        tls: ssl.SSLContext | None,
        tls_required: bool,
        offers_data: bool,
        sends_clear_password: bool,
        **login: Any,
    ) -> None:
        self.offers_data = offers_data
        self.busy = False
        """Whether the server is still working on a statement, or sending its rows."""
        self.warnings = self.affected_rows = 0
        # The capability is announced, while the driver's own file sending stays off.
        connection: Any = pymysql.Connection(
            ssl=tls if tls_required else None,
            ssl_disabled=not tls_required,
            client_flag=CLIENT.LOCAL_FILES if offers_data else 0,
            local_infile=False,
            charset="utf8mb4",
            autocommit=None,
            program_name="urlyard",
            defer_connect=True,
            auth_plugin_map=dict.fromkeys(() if sends_clear_password else _CLEAR_LOGINS, _Refusal),
            **login,
        )
        # Given as an argument, a context would make TLS required.
        connection.ssl, connection.ctx = tls is not None, tls
        connection.connect(None if connection.unix_socket else _greeted_socket(connection))
        self._connection = connection
        self.thread_id = int(connection.thread_id())
        self.version = str(connection.get_server_info())

    def send(self, sql: str, data: bytes = b"") -> list[Any]:
        """Run a statement, and give its columns. If there are any, `packets` must follow.

        `data` is the answer to a request for a file.
        """
        connection = self._connection
        self.busy = True
        try:
            try:
                self.affected_rows = connection.query(sql, unbuffered=True)
            except RuntimeError:
                # The driver has refused the request, and the server still waits.
                for start in range(0, len(data), _DATA_PACKET_BYTES):
                    connection.write_packet(data[start : start + _DATA_PACKET_BYTES])
                connection.write_packet(b"")
                self.affected_rows = connection.next_result()
        except pymysql.Error:
            self.busy = False
            raise
        result = connection._result
        self.busy, result.unbuffered_active = result.unbuffered_active, False
        self.warnings = result.warning_count
        return result.fields if self.busy else []

    def packets(self, most_rows: int, most_bytes: int) -> Iterator[Packets]:
        """The rows, undecoded, in batches that end once they have reached either bound."""
        data, starts = bytearray(), list[int]()
        try:
            while not (end := self._read_more(data, starts)):
                if len(starts) >= most_rows or len(data) >= most_bytes:
                    yield Packets(bytes(data), starts)
                    data, starts = bytearray(), []
        except OSError as error:
            raise pymysql.OperationalError(CR.CR_SERVER_LOST, "Lost connection") from error
        self.busy = False
        if end[0] == _ERROR:
            MysqlPacket(end, "utf8").raise_for_error()
        summary: Any = EOFPacketWrapper(MysqlPacket(end, "utf8"))
        self.warnings = summary.warning_count
        if starts:
            yield Packets(bytes(data), starts)

    def _read_more(self, data: bytearray, starts: list[int]) -> bytes | None:
        """Add the rows that have arrived. Gives the packet that ends them, if that has too."""
        at = len(data)
        data += self._read(HEADER_BYTES) + self._connection._rfile.read1(_READ_BYTES)
        while at < len(data):
            last_header = len(data) - HEADER_BYTES
            # This is all that Python does for each row.
            while at <= last_header:
                starts.append(at)
                at += HEADER_BYTES + data[at] + data[at + 1] * 256 + data[at + 2] * 65_536
            # The rest of a packet, or of a header.
            data += self._read((at if at >= len(data) else at + HEADER_BYTES) - len(data))
        last = starts[-1] + HEADER_BYTES
        size = len(data) - last
        if size < MAX_PACKET_LEN and data[last] >= _END:
            end = bytes(data[last:])
            del data[starts.pop() :]
            return end
        # A row that fills its packet goes on in the next.
        while size == MAX_PACKET_LEN:
            size = int.from_bytes(self._read(HEADER_BYTES)[:3], "little")
            data += self._read(size)
        return None

    def _read(self, size: int) -> bytes:
        data: bytes = self._connection._rfile.read(size)
        if len(data) < size:
            raise ConnectionResetError
        return data

    def last_warnings(self) -> list[tuple[int, str]]:
        """The code and text of each."""
        shown = self._connection.show_warnings() if self.warnings else ()
        return [(code, text) for _, code, text in shown]

    def close(self) -> None:
        self._connection.close()


def _greeted_socket(connection: Any) -> socket.socket:
    """The driver's time limit ends before the greeting, which a wrong port never sends."""
    line = socket.create_connection((connection.host, connection.port), connection.connect_timeout)
    try:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        line.recv(1, socket.MSG_PEEK)
    except BaseException:
        line.close()
        raise
    return line
