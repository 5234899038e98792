# Redis, an S3 server, workers, the page, Prometheus and Grafana. See docs/deployment.md and docs/alerts.md.
#
#   INPUTS=/my/images docker compose up -d --scale worker=4
#   INPUTS=/my/images docker compose run --rm segline run /data
#   FRAMES=/camera/folder MODELS=/my/models SEGLINE_MODEL=/models/lemons.json docker compose --profile line up -d
#   docker compose --profile demo up
name: segline

# These defaults open nothing beyond loopback. Set your own in .env before you publish a port more widely.
x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:-segline}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-segline-local}

x-environment: &environment
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_EC2_METADATA_DISABLED: "true"
  SEGLINE_REDIS: redis://redis:6379
  SEGLINE_OUT: s3://segline
  SEGLINE_HOST: 0.0.0.0
  SEGLINE_TOKEN: ${SEGLINE_TOKEN:-segline-local}

x-segline: &segline
  build: .
  init: true
  environment: *environment
  volumes:
    # A job names its input by path, so every container has the inputs at the same one.
    - ${INPUTS:-./inputs}:/data:ro
    - ${FRAMES:-belt}:/frames:ro
    - ${MODELS:-models}:/models
  depends_on:
    redis:
      condition: service_healthy
    s3:
      condition: service_healthy

services:
  redis:
    image: redis:8-alpine
    # It holds only work in flight, which producers send again, so it saves nothing.
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory-policy, noeviction]
    ports:
      - 127.0.0.1:6379:6379
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for keys, so it alone is published, and the filer stays on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment: *s3-keys
    volumes:
      - results:/data
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:8333/healthz]
      interval: 2s
      start_period: 60s
    restart: unless-stopped

  worker:
    <<: *segline
    command: [worker]
    # Variables with no value come from the shell or .env, where they are set.
    environment:
      <<: *environment
      SEGLINE_CONCURRENCY:
      SEGLINE_MEMORY:
    # Time to finish the frames in hand.
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 30s
    restart: unless-stopped

  feed: &feed
    <<: *segline
    profiles: [line]
    # Docker starts it again whatever its exit status, so it must not take up a run that was paused.
    command: [feed, /frames, --stay-paused]
    environment:
      <<: *environment
      SEGLINE_LINE:
      SEGLINE_RUN:
      SEGLINE_MODEL:
      SEGLINE_GRADES:
      SEGLINE_MM_PER_PIXEL:
      SEGLINE_SCORE_LIMIT:
      SEGLINE_TRACK:
      SEGLINE_STRIPS:
      SEGLINE_KEEP:
      SEGLINE_SETTLE:
      SEGLINE_PATIENCE:
      SEGLINE_STACK_SIZE:
      SEGLINE_PAGES:
      SEGLINE_REFERENCES:
      SEGLINE_POSTED_ONLY:
      SEGLINE_DEADLINE:
      SEGLINE_WEBHOOK:
      SEGLINE_MQTT:
      SEGLINE_MQTT_TOPIC:
    ports:
      - 127.0.0.1:8080:8080
    stop_grace_period: 2m
    restart: unless-stopped

  # The demo simulates examples, teaches a model on them, and follows a simulated conveyor. It never writes to FRAMES or MODELS.
  demo-examples: &demo
    <<: *segline
    profiles: [demo]
    command: simulate /models/examples --examples --count 24 --fruit 2 --diameter 100 --width 448 --height 256
    volumes:
      - belt:/frames
      - models:/models
      - ./examples:/examples:ro

  demo-teacher:
    <<: *demo
    command: [teach, /models/examples, --model, /models/oranges.json]
    depends_on:
      demo-examples:
        condition: service_completed_successfully

  demo-feed:
    <<: [*demo, *feed]
    command: >-
      feed /frames --stay-paused --line oranges --track
      --model /models/oranges.json --grades /examples/citrus-grades.json --mm-per-pixel 0.65
    environment: *environment
    # Prometheus knows the feed by this name.
    networks:
      default:
        aliases: [feed]
    depends_on:
      demo-teacher:
        condition: service_completed_successfully

  # Half an hour of a moving belt, which leaves about 2 GB in the volume.
  simulator:
    <<: *demo
    command: simulate /frames --rate 4 --count 7200 --seed 2 --speed 60 --roll --fruit 4 --diameter 100 --width 448 --height 256
    depends_on: [demo-feed]

  monitor:
    <<: *segline
    command: [monitor]
    ports:
      - 127.0.0.1:8081:8081
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.3.1
    environment:
      # Whoever reaches the port may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/segline.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    ports:
      - 127.0.0.1:3000:3000
    depends_on: [prometheus]
    restart: unless-stopped

  # For single commands: `docker compose run --rm segline runs list`.
  segline:
    <<: *segline
    profiles: [commands]

volumes:
  results:
  belt:
  models:
  metrics:
