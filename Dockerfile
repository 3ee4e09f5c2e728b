FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.lock ./
RUN python -m venv /opt/simrepair \
    && /opt/simrepair/bin/pip install --no-cache-dir --requirement requirements.lock
COPY . .
ENV SIMREPAIR_STATIC_ROOT=/opt/simrepair/static
RUN /opt/simrepair/bin/pip install --no-cache-dir --no-deps . \
    && SIMREPAIR_STATE=/tmp/state /opt/simrepair/bin/simrepair collectstatic --no-input --verbosity 0

FROM python:3.11-slim
COPY --from=build /opt/simrepair /opt/simrepair
ENV PATH=/opt/simrepair/bin:$PATH \
    SIMREPAIR_DATASET=/data/dataset \
    SIMREPAIR_STATE=/data/state \
    SIMREPAIR_STATIC_ROOT=/opt/simrepair/static \
    SIMREPAIR_LOG_FORMAT=json
RUN useradd --uid 1000 --create-home simrepair \
    && install --directory --owner simrepair /data/dataset /data/state
USER 1000
WORKDIR /data
VOLUME ["/data/dataset", "/data/state"]
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["simrepair", "serve", "/data/dataset", "--host", "0.0.0.0"]
