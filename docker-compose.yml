# Neo4j in Docker, with the managed server's version and safe settings. semlbd uses it as your own server:
#   export NEO4J_PASSWORD=... NEO4J_URI=bolt://localhost:7687
#   semlbd db kit
#   docker compose up --detach --wait
services:
  neo4j:
    image: neo4j:2026.08.1-community
    # The image's entrypoint changes the owner and mode of everything under NEO4J_HOME, and exits if it cannot.
    # So the kit is mounted elsewhere, and copied over the container's own Browser.
    entrypoint:
      - tini
      - -g
      - --
      - bash
      - -euc
      - |
        mkdir -p "$$NEO4J_HOME/web"
        rm -f "$$NEO4J_HOME"/web/neo4j-browser*.zip
        cp /browser-kit/neo4j-browser.zip "$$NEO4J_HOME/web/"
        exec /startup/docker-entrypoint.sh "$$@"
      - entrypoint
    command: ["neo4j"]
    ports:
      - "127.0.0.1:${SEMLBD_HTTP_PORT:-7474}:7474"
      - "127.0.0.1:${SEMLBD_BOLT_PORT:-7687}:7687"
    volumes:
      - data:/data
      # Browser with semlbd's guide and colours, as `semlbd db kit` writes it.
      - type: bind
        source: ./browser-kit/web
        target: /browser-kit
        read_only: true
        bind:
          create_host_path: false
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more}"
      NEO4J_server_bolt_advertised__address: "localhost:${SEMLBD_BOLT_PORT:-7687}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_browser_post__connect__cmd: >-
        config autoComplete: false; style http://localhost:${SEMLBD_HTTP_PORT:-7474}/browser/semlbd.grass;
        guide http://localhost:${SEMLBD_HTTP_PORT:-7474}/browser/semlbd.html
      NEO4J_dbms_security_auth__enabled: "true"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_http_x__forward_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline';
        img-src 'self' data:; font-src 'self' data:; worker-src 'self' blob:;
        connect-src 'self' ws://localhost:${SEMLBD_BOLT_PORT:-7687} ws://127.0.0.1:${SEMLBD_BOLT_PORT:-7687};
        frame-ancestors 'none'
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 2s
      retries: 60

volumes:
  data:
