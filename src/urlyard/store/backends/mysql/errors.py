"""The one place where MySQL's and MariaDB's errors become ours."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import pymysql
from pymysql.constants import CR, ER

from urlyard.errors import StoreError, UrlyardError
from urlyard.store.backends.server.errors import Trouble, not_one_query, tls_remedy

# The servers' names for the codes that the driver does not list.
PLUGIN_IS_NOT_LOADED = 1524
ACCESS_DENIED_NO_PASSWORD_ERROR = 1698
CANT_EXECUTE_IN_READ_ONLY_TRANSACTION = 1792
READ_ONLY_MODE = 1836
TEMP_FILE_WRITE_FAILURE = 1878
CONNECTION_KILLED = 1927
SECURE_TRANSPORT_REQUIRED = 3159
CLIENT_LOCAL_FILES_DISABLED = 3948
LOAD_INFILE_CAPABILITY_DISABLED = 4166
CLEAR_PASSWORD_REFUSED = -1
"""Our own code, for `wire.py`."""

NO_LOCAL_DATA = (
    ER.NOT_ALLOWED_COMMAND,
    CLIENT_LOCAL_FILES_DISABLED,
    LOAD_INFILE_CAPABILITY_DISABLED,
)
_CODES = {
    Trouble.LOGIN: (ER.ACCESS_DENIED_ERROR, ACCESS_DENIED_NO_PASSWORD_ERROR),
    Trouble.NO_DATABASE: (ER.BAD_DB_ERROR,),
    Trouble.TLS: (CR.CR_SSL_CONNECTION_ERROR, SECURE_TRANSPORT_REQUIRED),
    Trouble.READ_ONLY: (
        ER.OPTION_PREVENTS_STATEMENT,
        ER.OPEN_AS_READONLY,
        READ_ONLY_MODE,
        CANT_EXECUTE_IN_READ_ONLY_TRANSACTION,
    ),
    Trouble.RIGHTS: (
        ER.DBACCESS_DENIED_ERROR,
        ER.TABLEACCESS_DENIED_ERROR,
        ER.COLUMNACCESS_DENIED_ERROR,
        ER.PROCACCESS_DENIED_ERROR,
        ER.SPECIFIC_ACCESS_DENIED_ERROR,
        ER.HOST_NOT_PRIVILEGED,
    ),
    Trouble.LOST: (
        CR.CR_SERVER_LOST,
        CR.CR_SERVER_GONE_ERROR,
        ER.SERVER_SHUTDOWN,
        ER.NET_READ_ERROR,
        CONNECTION_KILLED,
    ),
    Trouble.FULL: (
        ER.DISK_FULL,
        ER.RECORD_FILE_FULL,
        ER.LOCK_TABLE_FULL,
        ER.TRANS_CACHE_FULL,
        TEMP_FILE_WRITE_FAILURE,
    ),
    Trouble.BUSY: (ER.LOCK_WAIT_TIMEOUT, ER.LOCK_DEADLOCK, ER.CON_COUNT_ERROR),
}
_TROUBLES = {code: trouble for trouble, codes in _CODES.items() for code in codes}
_TLS_REMEDY = tls_remedy("ssl-ca=FILE", "ssl-mode=required", "ssl-mode=disabled")
_TOO_LARGE = (
    "A URL or other value is too large for {label}. "
    "Have the server's max_allowed_packet raised to 16M or more."
)
_REMEDIES = {
    CLEAR_PASSWORD_REFUSED: (
        "{label} asks for the password as plain text, on a connection that is not verified, so it "
        "was not sent. Add ?ssl-ca=FILE to the address, or ?enable-cleartext-plugin=1 to send it."
    ),
    ER.NET_PACKET_TOO_LARGE: _TOO_LARGE,
    ER.WARN_ALLOWED_PACKET_OVERFLOWED: _TOO_LARGE,
    # MySQL 8.4 also says so to some unknown users, so as not to show that they are unknown.
    PLUGIN_IS_NOT_LOADED: (
        "{label} refused the login: the account's login method is turned off. "
        "Check the user name, or have the account changed to caching_sha2_password."
    ),
    ER.BINLOG_CREATE_ROUTINE_NEED_SUPER: (
        "{label} keeps a binary log, so only an administrator may create functions (error 1419). "
        "Hand one the script from `urlyard functions print`, "
        "or have log_bin_trust_function_creators turned on."
    ),
}


def too_large(label: str) -> StoreError:
    return StoreError(_TOO_LARGE.format(label=label))


@contextmanager
def translated(label: str, *, connecting: bool = False, from_user: bool = False) -> Iterator[None]:
    """`from_user` says that a user wrote the statement."""
    try:
        yield
    except pymysql.Error as error:
        raise _translate(error, label, connecting, from_user) from error
    except OSError as error:
        if not connecting:
            raise
        raise Trouble.UNREACHABLE.error(label, error.strerror or str(error)) from error
    except RuntimeError as error:
        if not connecting:
            raise
        # The driver's way to say that a login method, such as ed25519, needs another package.
        raise StoreError(f"Cannot log in to {label}: {error}. Install it with pip.") from error
    except UnicodeError as error:
        raise Trouble.OTHER.error(label, "the text is not valid Unicode") from error


def _translate(error: pymysql.Error, label: str, connecting: bool, from_user: bool) -> UrlyardError:
    code, cause = error.args[0], str(error.args[-1])
    trouble = _TROUBLES.get(code, Trouble.OTHER)
    if underlying := getattr(error, "original_exception", None):
        trouble = Trouble.TLS if isinstance(underlying, ssl.SSLError) else Trouble.UNREACHABLE
        cause = underlying.strerror or str(underlying)
    elif isinstance(error, pymysql.InterfaceError):
        trouble = Trouble.LOST
    elif connecting and code == ER.DBACCESS_DENIED_ERROR:
        trouble = Trouble.NO_ENTRY
    elif connecting and (trouble is Trouble.LOST or not isinstance(code, int)):
        trouble, cause = Trouble.UNREACHABLE, "no MySQL server answered"
    elif from_user and trouble is Trouble.READ_ONLY:
        return not_one_query()
    elif code in _REMEDIES:
        return StoreError(_REMEDIES[code].format(label=label))
    return trouble.error(label, cause, _TLS_REMEDY)
