# A worker image for Dataflow, or for Flink's docker environment. It has never been built or run.
#
# Beam's Go image is enough, since drivel sends its own binary. This one also holds the
# models, for workers that cannot reach the Hub. From the repository's root:
#
#   docker build -f deploy/Dockerfile --build-arg MODEL=owner/name@COMMIT -t REGISTRY/drivel-worker .
#   drivel … --model owner/name@COMMIT --environment docker:REGISTRY/drivel-worker
FROM golang:1.26 AS fetch
ARG MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english
ARG MLM=distilbert/distilbert-base-uncased
WORKDIR /src
COPY . .
ENV HF_HOME=/models CGO_ENABLED=0
RUN go run ./cmd/drivel sensitivity examples/reviews.csv --model "$MODEL" --mlm "$MLM" --dry-run

# The tag must be the version of Beam in go.mod.
FROM apache/beam_go_sdk:2.78.0
COPY --from=fetch /models /models
ENV HF_HOME=/models
