# cp .env.example .env, fill it in, then: docker compose up --build -d
name: ladderhouse

x-ladderhouse: &ladderhouse
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      format: raw # or Compose would take a `$` in a value for a variable
  environment:
    LADDERHOUSE_URL: https://${DOMAIN:?}
    DATABASE_URL: postgres://ladderhouse@postgres/ladderhouse
    PGPASSWORD: ${POSTGRES_PASSWORD:?} # not in the URL, where a `/` or `#` would end it
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN:?}
    restart: unless-stopped
    ports: ["80:80", "443:443", "443:443/udp"] # Caddy offers HTTP/3, which is UDP
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  web:
    <<: *ladderhouse
    command: ladderhouse serve --host 0.0.0.0
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz?only=database")

  worker:
    <<: *ladderhouse
    command: celery -A config worker

  beat:
    <<: *ladderhouse
    command: celery -A config beat

  migrate:
    <<: *ladderhouse
    command: ladderhouse migrate
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    command: postgres -c max_connections=200
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: ladderhouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username ladderhouse
      interval: 2s
      retries: 30

  # It carries only the clock's ticks, so it keeps nothing on disk.
  redis:
    image: redis:7
    command: redis-server --save ""
    restart: unless-stopped

volumes:
  certificates:
  data:
  postgres:
