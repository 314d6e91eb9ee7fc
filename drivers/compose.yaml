# A driver has no authentication, so every port is published on loopback only.
name: tabwire

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-browser: &browser
  <<: *confined
  shm_size: 2gb
  extra_hosts: ["host.docker.internal:host-gateway"]

services:
  chrome:
    <<: *browser
    # Chromium's sandbox needs user namespaces, which Docker's default seccomp profile denies.
    security_opt: ["no-new-privileges:true", "seccomp:unconfined"]
    build: { context: .., dockerfile: drivers/containers/chrome.Dockerfile }
    ports: ["127.0.0.1:${CHROME_PORT:-9515}:9515"]

  firefox:
    <<: *browser
    build: { context: .., dockerfile: drivers/containers/firefox.Dockerfile }
    ports: ["127.0.0.1:${FIREFOX_PORT:-4444}:4444"]

  tabwire:
    <<: *confined
    build: { context: .., dockerfile: drivers/containers/tabwire.Dockerfile }
    command: [serve, --driver, "chrome=http://chrome:9515", --driver, "firefox=http://firefox:4444"]
    # Passed through from the shell. The service does not start without it.
    environment: [TABWIRE_TOKEN]
    ports: ["127.0.0.1:${SERVICE_PORT:-10049}:10049"]
    volumes: ["data:/data"]
    depends_on:
      chrome: { condition: service_healthy }
      firefox: { condition: service_healthy }

volumes:
  data:
