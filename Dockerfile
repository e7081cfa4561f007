# An image that serves Fateline. See docs/containers.md.
FROM python:3.11-slim AS build
WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
ENV PIP_CONSTRAINT=/build/constraints.txt
RUN python -m venv --without-pip /opt/fateline
RUN python -m pip --python /opt/fateline/bin/python install --no-cache-dir --only-binary=:all: ".[postgres]"

FROM python:3.11-slim
COPY --from=build /opt/fateline /opt/fateline
RUN install -d -o 10001 -g 10001 -m 0700 /data
ENV PATH=/opt/fateline/bin:$PATH HOME=/data XDG_DATA_HOME=/data PYTHONUNBUFFERED=1
WORKDIR /games
USER 10001:10001
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", \
    "from http.client import HTTPConnection as C; c = C('127.0.0.1', 8765); c.request('GET', '/up'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["fateline"]
CMD ["serve", "--host", "0.0.0.0"]
