# The whole stack on one machine, for trying it out. docs/operations/production.md shows how to use it.
#
#   docker compose -f deploy/compose.yaml up --build --detach
name: stepwell

x-serving: &serving
  STEPWELL_HOST: 0.0.0.0
  STEPWELL_SERVER: "{service}:50051"
  STEPWELL_KEYS_FILE: /data/keys.json

x-settings: &settings
  <<: *serving
  STEPWELL_DATABASE_URL: postgresql://stepwell:development@postgres/stepwell
  STEPWELL_KAFKA: kafka:9092

# From your shell. With no URL, no language model is used.
x-llm: &llm
  STEPWELL_LLM_URL: ${STEPWELL_LLM_URL:-}
  STEPWELL_LLM_MODEL: ${STEPWELL_LLM_MODEL:-}
  STEPWELL_LLM_KEY: ${STEPWELL_LLM_KEY:-}
  STEPWELL_LLM_DEADLINE_SECONDS: ${STEPWELL_LLM_DEADLINE_SECONDS:-}
  STEPWELL_LLM_CONCURRENCY: ${STEPWELL_LLM_CONCURRENCY:-}
  STEPWELL_LLM_DAILY_TOKENS: ${STEPWELL_LLM_DAILY_TOKENS:-}
  STEPWELL_LLM_THINKING_TOKENS: ${STEPWELL_LLM_THINKING_TOKENS:-}
  STEPWELL_LLM_OPTIONS: ${STEPWELL_LLM_OPTIONS:-}

x-image: &image
  image: stepwell:development
  # No registry has it: the `keys` container builds it.
  pull_policy: never
  environment: *settings
  read_only: true
  tmpfs: [/tmp]
  # Only Docker Desktop has this name by itself. A language model may be there.
  extra_hosts: ["host.docker.internal:host-gateway"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *image
  restart: unless-stopped
  stop_grace_period: 20s
  volumes: ["keys:/data:ro"]
  depends_on:
    keys: {condition: service_completed_successfully}
    migrate: {condition: service_completed_successfully}
    kafka: {condition: service_started}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz')"]
    interval: 10s
    start_period: 60s

services:
  psychometrics-inference:
    <<: *service
    command: [serve, psychometrics-inference]
    environment: {<<: *settings, STEPWELL_KEY_FILE: /data/psychometrics-inference.key}
    ports: ["127.0.0.1:50051:50051"]

  cat-selector:
    <<: *service
    command: [serve, cat-selector]
    environment: {<<: [*settings, *llm], STEPWELL_KEY_FILE: /data/cat-selector.key}
    ports: ["127.0.0.1:50052:50051"]

  path-recommender:
    <<: *service
    command: [serve, path-recommender]
    environment: {<<: [*settings, *llm], STEPWELL_KEY_FILE: /data/path-recommender.key}
    ports: ["127.0.0.1:50053:50051"]

  tutor:
    <<: *service
    command: [serve, tutor]
    environment: {<<: [*settings, *llm], STEPWELL_KEY_FILE: /data/tutor.key}
    ports: ["127.0.0.1:50054:50051"]

  learner-simulator:
    <<: *service
    command: [serve, learner-simulator]
    environment: {<<: [*settings, *llm], STEPWELL_KEY_FILE: /data/learner-simulator.key}
    ports: ["127.0.0.1:50055:50051"]

  evaluator:
    <<: *service
    command: [serve, evaluator]
    environment: {<<: *settings, STEPWELL_KEY_FILE: /data/evaluator.key}
    ports: ["127.0.0.1:50056:50051"]

  classroom:
    <<: *service
    command: [serve, classroom]
    environment: {<<: *settings, STEPWELL_KEY_FILE: /data/classroom.key}
    ports: ["127.0.0.1:50057:50051"]

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *serving
      STEPWELL_KEY_FILE: /data/gateway.key
      STEPWELL_GATEWAY_SECRET: ${STEPWELL_GATEWAY_SECRET:-}
      STEPWELL_PUBLIC_URL: ${STEPWELL_PUBLIC_URL:-}
    ports: ["127.0.0.1:8080:8080"]

  keys:
    <<: *image
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: {EXTRAS: "${EXTRAS:-}"}
    entrypoint: [sh, /make-keys, /data]
    volumes: ["keys:/data", "./make-keys:/make-keys:ro"]

  migrate:
    <<: *image
    command: [migrate]
    depends_on:
      keys: {condition: service_completed_successfully}
      postgres: {condition: service_healthy}

  # The command, inside the stack's network: docker compose run --rm stepwell keys list
  stepwell:
    <<: *image
    profiles: [command]
    environment: {<<: [*settings, *llm], STEPWELL_KEY: "${STEPWELL_KEY:-}"}
    volumes: ["keys:/data"]

  kafka:
    image: docker.io/apache/kafka:4.3.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data/log
      KAFKA_HEAP_OPTS: -Xmx512m
    volumes: ["kafka:/var/lib/kafka/data"]

  postgres:
    image: docker.io/library/postgres:15-bookworm
    restart: unless-stopped
    environment: {POSTGRES_USER: stepwell, POSTGRES_PASSWORD: development}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stepwell]
      interval: 2s
      retries: 30

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    restart: unless-stopped
    command: [--config.file=/etc/stepwell/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/stepwell:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: docker.io/grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/stepwell/operations.json
    volumes: ["./grafana/provisioning:/etc/grafana/provisioning:ro", "./grafana/dashboards:/etc/stepwell:ro"]
    ports: ["127.0.0.1:3000:3000"]

volumes:
  keys:
  kafka:
  postgres:
  prometheus:
