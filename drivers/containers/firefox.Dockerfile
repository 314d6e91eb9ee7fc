# Debian has no geckodriver package.
FROM rust:1.95-slim-bookworm AS geckodriver
RUN cargo install --locked --root /out geckodriver@0.37.1

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates curl firefox-esr haproxy tini \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 browser
COPY --from=geckodriver /out/bin/geckodriver /usr/local/bin/
COPY drivers/containers/entry.sh drivers/containers/firefox.sh drivers/containers/gateway.cfg /opt/driver/
USER 1000
EXPOSE 4444
HEALTHCHECK --interval=5s CMD ["sh", "-c", "curl -fs http://127.0.0.1:${PORT:-4444}/status"]
ENTRYPOINT ["tini", "--", "/opt/driver/entry.sh", "firefox"]
