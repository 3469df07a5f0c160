# Ichido on PostgreSQL, with a mail catcher at http://localhost:8025. See docs/operations.md.
name: ichido

services:
  ichido:
    build: &image { context: ../.., dockerfile: deploy/Dockerfile }
    environment: &environment
      DATABASE_URL: postgres://ichido:ichido@postgres:5432/ichido
      SMTP_URL: smtp://mail:1025
      ICHIDO_API_KEY: ${ICHIDO_API_KEY:?make one with openssl rand -hex 32}
    volumes: ["./project:/etc/ichido:ro"]
    ports: ["127.0.0.1:8080:8080"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    # Docker's default of 10s is shorter than the config's drain.
    stop_grace_period: 30s
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:8080/health/ready').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
    depends_on:
      create-ledger: { condition: service_completed_successfully }
      mail: { condition: service_started }

  # Creates the ledger on the first start only. If the ledger is lost later, Ichido refuses to start.
  create-ledger:
    build: *image
    environment: *environment
    entrypoint: [sh, -c]
    command: ["test -e /var/tmp/created || { ichido migrate --new-ledger && touch /var/tmp/created; }"]
    # The image's user may write to /var/tmp, and a new volume takes that permission over.
    volumes: ["./project:/etc/ichido:ro", "first-start:/var/tmp"]
    read_only: true
    cap_drop: [ALL]
    depends_on:
      postgres: { condition: service_healthy }

  # No port is published, so only the services here can use this password.
  postgres:
    image: postgres:17
    environment: { POSTGRES_USER: ichido, POSTGRES_PASSWORD: ichido }
    volumes: ["ledger:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the first start runs a temporary server that listens only on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ichido]
      interval: 2s
      retries: 30

  mail:
    image: axllent/mailpit:v1.27
    ports: ["127.0.0.1:8025:8025"]
    restart: unless-stopped

volumes:
  ledger:
  first-start:
