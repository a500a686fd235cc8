#!/usr/bin/env bash
# Runs the GPU pack's scripts on stand-ins for LibTorch, the module and the program. Run it from the repository's root.
set -euo pipefail
export CMAKE_GENERATOR=Ninja  # the toolchain has no make
pack=$(mktemp -d)
trap 'rm -r "$pack"' EXIT
mkdir -p "$pack"/{bin,source} "$pack"/{first,second}/lib
touch "$pack"/{first,second}/lib/libtorch_{cpu,cuda}.so
cp benchmarks/gpu_pack/{run,checks.py} "$pack"
ln -s "$(type -P false)" "$pack/bin/rigfit"
cat >"$pack/source/CMakeLists.txt" <<'TEXT'
cmake_minimum_required(VERSION 3.22)
project(stand_in LANGUAGES NONE)
find_library(TORCH_CPU_LIBRARY libtorch_cpu.so REQUIRED)
message(STATUS "uses ${TORCH_CPU_LIBRARY}")
TEXT

says() {
  output=$(TORCH_ROOT=$pack/$1 "$pack/run" --out "$pack/out" 2>&1) || true
  [[ $output == *"$2"* ]] || { echo "With the $1 LibTorch, expected '$2' in: $output" >&2; exit 1; }
}

says missing "set TORCH_ROOT"
says first "doctor ended with status 1"
says second "uses $pack/second/lib"
