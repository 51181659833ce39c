# From the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 LADDERHOUSE_DATA_DIR=/data

COPY requirements.txt /src/
RUN pip install -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src \
    && useradd --system --no-create-home ladderhouse \
    && install -d -o ladderhouse -m 700 /data

USER ladderhouse
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["ladderhouse", "serve", "--host", "0.0.0.0"]
