"""Identify the local user at the client end of a loopback connection."""

import os
from pathlib import Path

_SOCKET_TABLE_PATHS = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_ESTABLISHED_STATE = "01"
_ROOT_UID = 0


def is_another_user(client_port: int, server_port: int) -> bool:
    """Return whether the connection from `client_port` to `server_port` is not known to be this user's or root's.

    Only Linux exposes the owner of a socket, so the result is False on other systems. Root is accepted because it can
    read the workspace anyway, and because it relays connections under WSL.
    """
    if not _SOCKET_TABLE_PATHS[0].exists():
        return False
    # A closed socket is listed as root's, so only an established one identifies the user.
    expected_socket = (f":{client_port:04X}", f":{server_port:04X}", _ESTABLISHED_STATE)
    for table_path in filter(Path.exists, _SOCKET_TABLE_PATHS):
        with table_path.open() as lines:
            for _, local_address, remote_address, state, _, _, _, uid, *_ in map(str.split, lines):
                if (local_address[-5:], remote_address[-5:], state) == expected_socket:
                    return int(uid) not in (_ROOT_UID, os.getuid())
    return True
