FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium chromium-driver curl haproxy tini \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 browser
COPY drivers/containers/entry.sh drivers/containers/gateway.cfg /opt/driver/
USER 1000
EXPOSE 9515
HEALTHCHECK --interval=5s CMD ["sh", "-c", "curl -fs http://127.0.0.1:${PORT:-9515}/status"]
ENTRYPOINT ["tini", "--", "/opt/driver/entry.sh", "chrome"]
