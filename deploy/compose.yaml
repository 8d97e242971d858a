# A team install on one machine. docs/operations.md has the steps.
name: reviewqueue

x-app: &app
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${EXTRAS:-team}
  env_file: .env
  environment:
    DATABASE_URL: postgresql://reviewqueue:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/reviewqueue
    CELERY_BROKER_URL: redis://redis:6379/0
    REVIEWQUEUE_SECRET_KEY: ${REVIEWQUEUE_SECRET_KEY:?set it in deploy/.env}
  volumes:
    - home:/data # The local judge's model.
  init: true
  restart: unless-stopped

services:
  web:
    <<: *app
    ports:
      - 127.0.0.1:8000:8000 # For a TLS proxy on this machine.
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 30m # It sets the database up, or upgrades it, before it answers.
    stop_grace_period: 35s

  worker:
    <<: *app
    command: celery -A reviewqueue.celery worker --concurrency ${WORKER_PROCESSES:-4}
    depends_on:
      web: { condition: service_healthy }
    stop_grace_period: 1m

  beat:
    <<: *app
    command: celery -A reviewqueue.celery beat
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: reviewqueue
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    command: postgres -c log_error_verbosity=terse -c log_min_error_statement=panic # No evidence in its log.
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reviewqueue]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # It carries only wake-ups, so it saves nothing.
    restart: unless-stopped

volumes:
  home:
  postgres:
