#!/usr/bin/env bash
# Builds or runs one self-checking program of test/programs, which passes by exiting 0.
#
#   program.sh build SOURCE [ARCHS]
#   program.sh run SOURCE DEVICE
#
# Comment lines in the program change the defaults:
#   // FLAGS: -O0 -fopenmp-version=60     more flags; each such line is a build of its own
#   // ARCHS: cpu,sim                     instead of cpu,sim,sm_90,gfx942
#   // DEVICES: cpu:2 sim:mi300a          instead of cpu, sim:h100, sim:mi300x and cuda
#   // ENV: HSA_XNACK=1                   for the run
#   // SEEDS: 20                          on sim, run under that many thread orders too
#   // PRINTS: text                       a line of output contains it
set -euo pipefail
action=$1 source=$2
: "${FERRY_BUILD:=$(dirname "$0")/../build}"
export FERRY_CACHE_DIR=$FERRY_BUILD/test/cache
executable=$FERRY_BUILD/test/programs/${source##*test/programs/}

directive() { sed -nE "s#^(//|!) $1: *##p" "$source"; }

mapfile -t builds < <(directive FLAGS)
((${#builds[@]})) || builds=("")

build() {
  local archs=${1:-$(directive ARCHS)} compiler flags index command output
  archs=${archs:-cpu,sim,sm_90,gfx942}
  rm -f "$executable.lacks-cuda"
  mkdir -p "$executable.modules"
  case $source in
    *.c) compiler=(ferry-cc) ;;
    *.cpp) compiler=(ferry-c++) ;;
    *) compiler=(ferry-fc -J "$executable.modules") ;;
  esac
  for index in "${!builds[@]}"; do
    read -ra flags <<<"${builds[index]}"
    command=("$FERRY_BUILD/bin/${compiler[0]}" "${compiler[@]:1}" -O2 "${flags[@]}" "$source" -lm
      -o "$executable.$index")
    if output=$("${command[@]}" --offload-arch="$archs" 2>&1); then continue; fi
    [[ $output == *"libdevice, which was not found"* ]] || { echo "$output"; exit 1; }
    echo "skipped sm_90: its math needs the CUDA toolkit, which is not installed"
    touch "$executable.lacks-cuda"
    "${command[@]}" --offload-arch="${archs/,sm_90/}"
  done
}

run_once() {
  local output text status=0
  output=$(env OMP_TARGET_OFFLOAD=mandatory "$@" 2>&1) || status=$?
  [[ -z $output ]] || printf '%s\n' "$output"
  ((status == 0)) || { echo "exit status $status from: $*"; exit 1; }
  while IFS= read -r text; do
    [[ $output == *"$text"* ]] || { echo "missing from the output of $*: $text"; exit 1; }
  done < <(directive PRINTS)
}

has_nvidia_gpu() {
  [[ $(FERRY_DEVICES=cuda "$FERRY_BUILD/bin/ferry" devices --json 2>&1) == *'"arch"'* ]]
}

run() {
  local device=$1 seeds=0 variables index seed
  if [[ $device == cuda* ]] && ! has_nvidia_gpu; then
    echo "skipped: this machine has no NVIDIA GPU"
    exit 77
  fi
  if [[ $device == cuda* && -e $executable.lacks-cuda ]]; then
    echo "skipped: this program needs the CUDA toolkit"
    exit 77
  fi
  read -ra variables <<<"FERRY_DEVICES=$device $(directive ENV | tr '\n' ' ')"
  [[ $device != sim* ]] || seeds=$(directive SEEDS)
  for index in "${!builds[@]}"; do
    run_once "${variables[@]}" "$executable.$index"
    for ((seed = 1; seed <= ${seeds:-0}; seed++)); do
      run_once "${variables[@]}" FERRY_SIM_SEED="$seed" "$executable.$index"
    done
  done
}

case $action in
  build) build "${3:-}" ;;
  run) run "$3" ;;
esac
