"""The managed server's configuration."""

lazy from ..corpus.sql import get_total_memory

# With the transaction logs inside the store's directory, one rename replaces a whole database.
STORE_SETTINGS = {
    "server.directories.transaction.logs.root": "databases",
    "db.tx_log.rotation.retention_policy": "1 files",
    "db.tx_log.preallocate": "false",
}


def build_security_settings(bolt_port: int) -> dict[str, str]:
    """Return the settings that keep a server private. `bolt_port` is the only port that Browser may connect to.

    Neo4j's defaults report usage and broadcast on the local network. docker-compose.yml repeats these settings, and a
    test checks that they are equal.
    """
    return {
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",
        "server.http.x_forward.enabled": "false",
        # Without this, LOAD CSV reads local files.
        "dbms.security.allow_csv_import_from_file_urls": "false",
        # Without this, Browser sends requests to external hosts.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data:; font-src 'self' data:; worker-src 'self' blob:; "
            f"connect-src 'self' ws://localhost:{bolt_port} ws://127.0.0.1:{bolt_port}; frame-ancestors 'none'"
        ),
    }


def build_server_settings(bolt_port: int, http_port: int, *, is_writable: bool) -> dict[str, str]:
    """Return the content of neo4j.conf for a server on the loopback interface.

    Args:
        bolt_port: The port for queries.
        http_port: The port for Browser, which only a read-only server serves.
        is_writable: Whether the database accepts writes.
    """
    return {
        **build_security_settings(bolt_port),
        **STORE_SETTINGS,
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"127.0.0.1:{bolt_port}",
        "server.bolt.advertised_address": f"127.0.0.1:{bolt_port}",
        "server.http.enabled": str(not is_writable).lower(),
        "server.http.listen_address": f"127.0.0.1:{http_port}",
        "server.http.advertised_address": f"localhost:{http_port}",
        "server.directories.import": "import",
        "server.memory.pagecache.size": f"{get_memory_budget_mb()}m",
        "server.databases.default_to_read_only": str(not is_writable).lower(),
        "browser.post_connect_cmd": build_post_connect_command(f"http://localhost:{http_port}/browser"),
        # Saves 10 s at each stop.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    }


def build_post_connect_command(kit_url: str) -> str:
    """Return the command that Browser runs after login, which loads the style sheet and the guide from `kit_url`.

    It also disables `autoComplete`, which would draw relationships that a query did not return.
    """
    return f"config autoComplete: false; style {kit_url}/semlbd.grass; guide {kit_url}/semlbd.html"


def get_memory_budget_mb() -> int:
    """Return the megabytes for each of Java's heap, the page cache and the importer: 1/8 of the RAM, from 1 to 8 GB."""
    return min(max(get_total_memory() // 8 // 2**20, 1024), 8192)
