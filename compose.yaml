# Fateline on PostgreSQL. See docs/containers.md for the settings, which go in .env beside this file.
name: fateline

services:
  server:
    build: .
    command: >-
      serve --host 0.0.0.0
      --origin ${FATELINE_ORIGIN:-http://127.0.0.1:${FATELINE_PORT:-8765}}
      ${FATELINE_ARGS:-}
    environment:
      FATELINE_DB: postgresql://fateline@db:5432/fateline
      # Apart from the URL, so that it needs no encoding.
      PGPASSWORD: ${FATELINE_DB_PASSWORD:?Choose a password for the database, and put it in .env}
    ports:
      - ${FATELINE_ADDRESS:-127.0.0.1}:${FATELINE_PORT:-8765}:8765
    volumes:
      - data:/data
      - ./games:/games:ro
    depends_on:
      db:
        condition: service_healthy
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # The server gives requests under way 10 s.
    stop_grace_period: 30s
    restart: unless-stopped

  db:
    image: postgres:17
    environment:
      POSTGRES_USER: fateline
      POSTGRES_DB: fateline
      POSTGRES_PASSWORD: ${FATELINE_DB_PASSWORD:?Choose a password for the database, and put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that first sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=fateline]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  data:
  database:
