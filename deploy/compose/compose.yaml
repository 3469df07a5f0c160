# Ichido on PostgreSQL, with a mail catcher at http://localhost:8025. See docs/operations.md.
name: ichido

services:
  ichido:
    build: { context: ../.., dockerfile: deploy/Dockerfile }
    environment:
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
      postgres: { condition: service_healthy }
      mail: { condition: service_started }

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
