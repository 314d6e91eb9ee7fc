# The service alone: its browsers come from --driver.
FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 tabwire \
    && install -d -o tabwire -m 700 /data
COPY --from=build /source/target/release/tabwire /usr/local/bin/
USER 1000
ENV TABWIRE_LISTEN=0.0.0.0:10049 TABWIRE_DATA_DIR=/data
EXPOSE 10049
ENTRYPOINT ["tini", "--", "tabwire"]
CMD ["serve"]
