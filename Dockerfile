FROM python:3.11.14-slim-bookworm AS build

# iisignature comes as source only.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
RUN python -m venv /opt/uv && /opt/uv/bin/pip install uv==0.14.0 && python -m venv --without-pip /opt/rebalancer
ENV VIRTUAL_ENV=/opt/rebalancer UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
WORKDIR /source

# Dependencies first, so that a change to the code does not rebuild them.
COPY pyproject.toml constraints.txt ./
RUN /opt/uv/bin/uv pip install --requirements pyproject.toml --extra signature --extra dask \
    --constraints constraints.txt --build-constraints constraints.txt

COPY . .
RUN /opt/uv/bin/uv pip install --no-deps .


FROM python:3.11.14-slim-bookworm

RUN useradd --uid 10001 --create-home --home-dir /state rebalancer
COPY --from=build /opt/rebalancer /opt/rebalancer
ENV PATH=/opt/rebalancer/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    REBALANCER_HOME=/state \
    PREFECT_HOME=/state/prefect \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/state/prefect/ui \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    DO_NOT_TRACK=1 \
    PREFECT_RUNNER_SERVER_ENABLE=true \
    HEALTH_URL=http://localhost:8080/health
USER 10001
WORKDIR /config
RUN python -c "import iisignature" && rebalancer --version

EXPOSE 4200 8400 9108
# By default this asks the scheduler, which fails once it has stopped polling for runs.
HEALTHCHECK --interval=15s --timeout=10s --start-period=180s \
    CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(os.environ['HEALTH_URL'], timeout=8)"]
CMD ["rebalancer", "serve", "--host", "0.0.0.0"]
