FROM python:3.11-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
ARG EXTRAS=mcp,postgres
RUN python -m venv /opt/quoth && /opt/quoth/bin/pip install --no-cache-dir "/source[$EXTRAS]"

FROM python:3.11-slim
COPY --from=build /opt/quoth /opt/quoth
RUN useradd --uid 1000 --home-dir /data quoth && install -d -o quoth /data
USER 1000
WORKDIR /data
# The index, the SQLite log and the downloaded models all go under /data.
VOLUME /data
ENV PATH=/opt/quoth/bin:$PATH HOME=/data QUOTH_SERVER_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["quoth"]
CMD ["serve"]
