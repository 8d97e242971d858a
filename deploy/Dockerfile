# From the top of the checkout: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
# `team,local` adds the local judge.
ARG EXTRAS=team
ENV PATH=/opt/reviewqueue/bin:$PATH PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/reviewqueue
# Without this, pip would fetch a CUDA build of several gigabytes.
RUN case "$EXTRAS" in *local*) pip install torch --index-url https://download.pytorch.org/whl/cpu;; esac
COPY . /source
RUN pip install "/source[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data reviewqueue
COPY --from=build /opt/reviewqueue /opt/reviewqueue
ENV PATH=/opt/reviewqueue/bin:$PATH PYTHONUNBUFFERED=1 REVIEWQUEUE_HOME=/data
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["gunicorn", "-c", "python:reviewqueue.gunicorn", "--bind", "0.0.0.0:8000"]
