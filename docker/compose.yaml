# Serves a queue. See docs/deployment.md.
#   export RIGFIT_DATA=/mnt/droid RIGFIT_RESULTS=$HOME/results RIGFIT_USER=$(id -u):$(id -g)
#   docker compose --file docker/compose.yaml up --detach cpu      (or cuda)
name: rigfit

x-service: &service
  user: ${RIGFIT_USER:-1000:1000}
  # The container listens on all of its own addresses, and only the host's loopback leads there.
  command: [serve, --queue, /queue/queue.db, --port, "8080", --bind, 0.0.0.0]
  ports: ["127.0.0.1:8080:8080"]
  volumes:
    - type: bind
      source: ${RIGFIT_DATA:?name the folder of sessions and scenes}
      target: /data
      read_only: true
    - type: bind
      source: ${RIGFIT_RESULTS:?name an existing folder for the results}
      target: /results
    - queue:/queue
  init: true
  restart: unless-stopped
  stop_grace_period: 2m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  cpu:
    <<: *service
    image: rigfit:cpu
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}

  cuda:
    <<: *service
    profiles: [cuda]
    image: rigfit:cuda
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

volumes:
  queue:
