# From the repository's root:
#   docker build --file docker/Dockerfile --target cpu --tag rigfit:cpu .
#   docker build --file docker/Dockerfile --target cuda --tag rigfit:cuda .

FROM mambaorg/micromamba:2.3.2 AS micromamba

FROM debian:bookworm-slim AS source
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
WORKDIR /src
COPY . .

FROM source AS cpu-build
RUN ./dev build && ./dev run docker/install build /opt/rigfit

FROM source AS cuda-build
RUN ./dev --gpu build && ./dev --gpu run docker/install build-gpu /opt/rigfit

FROM debian:bookworm-slim AS runtime
# Anyone may write to /queue, so that a volume mounted there works under any --user.
RUN useradd --uid 1000 --create-home rigfit && install --directory --mode 1777 /queue /results
ENV PATH=/opt/rigfit/bin:$PATH
USER 1000:1000
WORKDIR /results
ENTRYPOINT ["rigfit"]
CMD ["--help"]

FROM runtime AS cuda
# The NVIDIA Container Toolkit brings the driver. The CUDA libraries are in the image.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=cuda-build /opt/rigfit /opt/rigfit

FROM runtime AS cpu
COPY --from=cpu-build /opt/rigfit /opt/rigfit
