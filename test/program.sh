#!/usr/bin/env bash
# Builds or runs one self-checking program of test/programs, which passes by exiting 0.
#
#   program.sh build SOURCE [ARCHS]
#   program.sh run SOURCE DEVICE
#   program.sh arm SOURCE DEVICE...       both, for AArch64 under emulation
#
# Comment lines in the program change the defaults:
#   // FLAGS: -O0 -fopenmp-version=60     more flags; each such line is a build of its own
#   // ARCHS: cpu,sim                     instead of cpu,sim,sm_90,gfx942
#   // DEVICES: cpu:2 sim:mi300a          instead of cpu, sim:h100, sim:mi300x, cuda and hsa
#   // ENV: HSA_XNACK=1                   for the run
#   // SEEDS: 20                          on sim, run under that many thread orders too
#   // PRINTS: text                       a line of output contains it
#
# hsa:2 needs two GPUs. gfx942 stands for this machine's AMD GPU, if it has one.
# FERRY_TEST_FLAGS adds flags to each build.
set -euo pipefail
action=$1 source=$2
: "${FERRY_BUILD:=$(dirname "$0")/../build}"
export FERRY_CACHE_DIR=$FERRY_BUILD/test/cache
executable=$FERRY_BUILD/test/programs/${source##*test/programs/}
target=() emulator=()

directive() { sed -nE "s#^(//|!) $1: *##p" "$source"; }

mapfile -t builds < <(directive FLAGS)
((${#builds[@]})) || builds=("")

read -ra variables <<<"$(directive ENV | tr '\n' ' ')"

# Prints the processor of each GPU that FERRY_DEVICES=$1 would give the program. One that asks for
# XNACK can use only a GPU that has it.
gpus() {
  local features='[^"]*'
  [[ $1 != hsa* || ${variables[*]} != *HSA_XNACK=1* ]] || features=':xnack\+'
  env "${variables[@]}" FERRY_DEVICES="$1" "$FERRY_BUILD/bin/ferry" devices --json 2>/dev/null |
    sed -nE "s/.*\"arch\": \"([a-z0-9_]+)$features\".*/\1/p" || true
}

build() {
  local archs=${1:-} compiler flags index command output own
  if [[ -z $archs ]]; then
    archs=$(directive ARCHS) own=$(gpus hsa | sed 1q)
    archs=${archs:-cpu,sim,sm_90,gfx942}
    archs=${archs/gfx942/${own:-gfx942}}
  fi
  rm -f "$executable.lacks-cuda"
  mkdir -p "$executable.modules"
  case $source in
    *.c) compiler=(ferry-cc) ;;
    *.cpp) compiler=(ferry-c++) ;;
    *) compiler=(ferry-fc -J "$executable.modules") ;;
  esac
  for index in "${!builds[@]}"; do
    read -ra flags <<<"${builds[index]} ${FERRY_TEST_FLAGS:-}"
    command=("$FERRY_BUILD/bin/${compiler[0]}" "${compiler[@]:1}" -O2 "${target[@]}" "${flags[@]}" "$source" -lm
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

run() {
  local device=$1 seeds=0 needed=1 index seed
  if [[ $device == hsa:2 ]]; then
    device=hsa needed=2
    variables+=("ROCR_VISIBLE_DEVICES=$(cut -d, -f1,2 <<<"${ROCR_VISIBLE_DEVICES:-0,1}")")
  fi
  if [[ $device == cuda* || $device == hsa* ]] && (($(gpus "$device" | wc -l) < needed)); then
    echo "skipped: this machine lacks the GPUs for $1 ${variables[*]}"
    exit 77
  fi
  if [[ $device == cuda* && -e $executable.lacks-cuda ]]; then
    echo "skipped: this program needs the CUDA toolkit"
    exit 77
  fi
  variables+=("FERRY_DEVICES=$device")
  [[ $device != sim* ]] || seeds=$(directive SEEDS)
  for index in "${!builds[@]}"; do
    run_once "${variables[@]}" "${emulator[@]}" "$executable.$index"
    for ((seed = 1; seed <= ${seeds:-0}; seed++)); do
      run_once "${variables[@]}" FERRY_SIM_SEED="$seed" "${emulator[@]}" "$executable.$index"
    done
  done
}

# The emulator claims pages of 64 KiB, as most Arm servers have.
arm() {
  local device
  executable=$FERRY_BUILD/test/arm/${source##*test/programs/}
  target=(--target=aarch64-linux-gnu)
  emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1 -p 65536)
  build
  for device in "$@"; do (run "$device"); done
}

case $action in
  arm) arm "${@:3}" ;;
  build) build "${3:-}" ;;
  run) run "$3" ;;
esac
