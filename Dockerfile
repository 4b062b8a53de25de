# docker build -t nsmt .                           for a CPU
# docker build -t nsmt --build-arg TORCH=cuda .    for NVIDIA GPUs; torch brings its own CUDA 13
# docker build -t nsmt --build-arg TORCH=cu126 .   for V100s and older cards, or a driver before 580
FROM python:3.11-slim-bookworm
ARG TORCH=cpu

# g++ builds fairseq and serves torch.compile. Debian drops old versions, so the pin is a pattern.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends 'g++=4:12.*' \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 nsmt \
    && install --directory --owner nsmt /opt/nsmt /studies

USER 1000
ENV NSMT_CACHE=/opt/nsmt/cache \
    NSMT_HOME=/studies \
    NSMT_STUDY=demo \
    NSMT_HOST=0.0.0.0 \
    NSMT_PORT=3000 \
    PATH=/opt/nsmt/venv/bin:/opt/nsmt/source/docker:$PATH

COPY --chown=1000 . /opt/nsmt/source
RUN nsmt-install /opt/nsmt/venv "$TORCH" && rm -rf /home/nsmt/.cache

WORKDIR /studies
VOLUME /studies
EXPOSE 3000 3001
HEALTHCHECK --interval=30s --timeout=20s --start-period=90s CMD ["nsmt-health"]
CMD ["nsmt-start"]
