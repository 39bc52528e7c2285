# From the root of the repository: docker build -f deploy/Dockerfile -t belfry .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /belfry ./cmd/belfry

# Commands need a shell. Build on this image to add what yours call, such as PHP.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/belfry belfry
COPY --from=build /belfry /usr/local/bin/belfry
USER 10001:10001
WORKDIR /var/lib/belfry
VOLUME /var/lib/belfry
ENV BELFRY_LISTEN=:8080
EXPOSE 8080
# tini reaps the processes that commands leave behind, and signals Belfry alone.
ENTRYPOINT ["tini", "--", "belfry"]
CMD ["serve"]
