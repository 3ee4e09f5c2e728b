# A web process, two workers, PostgreSQL and Redis. docs/deployment.md says how to start it.

x-simrepair: &simrepair
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgres://simrepair:${POSTGRES_PASSWORD:?Choose a password of letters and digits}@postgres/simrepair
    CELERY_BROKER_URL: redis://redis:6379/0
    SIMREPAIR_URL: ${SIMREPAIR_URL:-}
    SIMREPAIR_JUDGE_URL: ${SIMREPAIR_JUDGE_URL:-}
    SIMREPAIR_JUDGE_MODEL: ${SIMREPAIR_JUDGE_MODEL:-}
    SIMREPAIR_JUDGE_API_KEY: ${SIMREPAIR_JUDGE_API_KEY:-}
  volumes:
    - ${DATASET:?Name the dataset folder}:/data/dataset
    - state:/data/state

services:
  web:
    <<: *simrepair
    command: [simrepair, serve, /data/dataset, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  worker:
    <<: *simrepair
    command: [celery, --quiet, --app, simrepair_site.celery, worker]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: simrepair
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password of letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, simrepair]
      interval: 5s

  # It only wakes workers, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  database:
  state:
