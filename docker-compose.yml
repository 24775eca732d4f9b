# peerage on Postgres and RabbitMQ. docs/operations.md says what to put in .env.
name: peerage

x-peerage: &peerage
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    PEERAGE_DATABASE_URL: postgresql://peerage:${POSTGRES_PASSWORD:?set it in .env}@postgres/peerage
    PEERAGE_AMQP_URL: amqp://peerage:${RABBITMQ_PASSWORD:?set it in .env}@rabbitmq/
    PEERAGE_BLOB_URL: ${PEERAGE_BLOB_URL:-file:///var/lib/peerage/blobs}
  env_file:
    - { path: .env, required: false } # Any further PEERAGE_ and AWS_ variables.
  volumes:
    - files:/var/lib/peerage

x-service: &service
  <<: *peerage
  init: true
  stop_grace_period: 20s
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    rabbitmq: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: peerage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, peerage]
      interval: 5s
      start_period: 30s

  rabbitmq:
    image: rabbitmq:4
    hostname: rabbitmq # Its data is filed under the host's name.
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: peerage
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?set it in .env}
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      test: [CMD, gosu, rabbitmq, rabbitmq-diagnostics, --quiet, check_port_connectivity]
      interval: 10s
      start_period: 60s

  migrate:
    <<: *peerage
    command: [migrate]
    depends_on:
      postgres: { condition: service_healthy }

  gateway:
    <<: *service
    command: [service, gateway, --host, 0.0.0.0]
    ports:
      - "${PEERAGE_PUBLISH:-127.0.0.1:8000}:8000"

  ingest:
    <<: *service
    command: [service, ingest, --host, 0.0.0.0]

  scoring:
    <<: *service
    command: [service, scoring, --host, 0.0.0.0]

  matching:
    <<: *service
    command: [service, matching, --host, 0.0.0.0]

  decisions:
    <<: *service
    command: [service, decisions, --host, 0.0.0.0]

volumes:
  files:
  postgres:
  rabbitmq:
