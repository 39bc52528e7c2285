# Two equal nodes on one MySQL, at http://127.0.0.1:8080 and :8081. In this folder:
#
#   for name in DB_PASSWORD CRON_TOKEN API_TOKEN ADMIN_PASSWORD; do echo "$name=$(openssl rand -hex 24)"; done >.env
#   docker compose up --build
name: belfry

x-node: &node
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  # Keep this at least 30s above shutdown_timeout in belfry.yaml.
  stop_grace_period: 150s
  depends_on:
    mysql: {condition: service_healthy}
  environment:
    BELFRY_CONFIG: /etc/belfry/belfry.yaml
    BELFRY_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?write .env as the top of compose.yaml shows}
    DB_PASSWORD: ${DB_PASSWORD:?}
    CRON_TOKEN: ${CRON_TOKEN:?}
    API_TOKEN: ${API_TOKEN:?}
  # A folder, because a mounted file goes stale when an editor replaces it.
  volumes: ["./config:/etc/belfry:ro"]
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]
    interval: 10s

services:
  node1:
    <<: *node
    hostname: node1
    ports: ["127.0.0.1:8080:8080"]

  node2:
    <<: *node
    hostname: node2
    ports: ["127.0.0.1:8081:8080"]

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: belfry
      MYSQL_USER: belfry
      MYSQL_PASSWORD: ${DB_PASSWORD:?write .env as the top of compose.yaml shows}
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      # Over TCP, since the server that first sets up the data listens only on a socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m

volumes:
  mysql:
