# Redis, an S3 server and workers. See docs/deployment.md.
#
#   INPUTS=/my/images docker compose up -d --scale worker=4
#   INPUTS=/my/images docker compose run --rm segline run /data
name: segline

x-s3-keys: &s3-keys # These defaults open nothing beyond loopback. Set your own in .env before you publish a port more widely.
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:-segline}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-segline-local}

x-environment: &environment
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_EC2_METADATA_DISABLED: "true"
  SEGLINE_REDIS: redis://redis:6379
  SEGLINE_OUT: s3://segline
  SEGLINE_HOST: 0.0.0.0

x-segline: &segline
  build: .
  init: true
  environment: *environment
  volumes:
    # A job names its input by path, so every container has the inputs at the same one.
    - ${INPUTS:-./inputs}:/data:ro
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
    # Time to finish the frames in hand.
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 30s
    restart: unless-stopped

  # For single commands: `docker compose run --rm segline runs list`.
  segline:
    <<: *segline
    profiles: [commands]

volumes:
  results:
