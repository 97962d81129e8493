#!/usr/bin/env bash
# Builds a folder that tests and measures Ferry on a machine which has only a GPU's driver.
set -euo pipefail
source_dir=$(realpath "$(dirname "$0")/../..")
build=$(realpath "${FERRY_BUILD:-$source_dir/build}")
archs='' output=$build/hardware only=''

usage() {
  cat <<'END'
usage: ./dev hardware --offload-arch=LIST [--output=FOLDER] [--only=PATTERN]

  --offload-arch=LIST   the GPUs to build for, such as sm_90,gfx942
  --output=FOLDER       instead of build/hardware
  --only=PATTERN        only the programs of test/programs whose paths match it
END
}

refuse() {
  echo "dev: error: $1" >&2
  exit 2
}

for word; do
  case $word in
    --offload-arch=*) archs+=${archs:+,}${word#*=} ;;
    --output=*) output=$(realpath -m "${word#*=}") ;;
    --only=*) only=${word#*=} ;;
    -h | --help) usage; exit ;;
    *) usage >&2; refuse "unknown argument '$word'" ;;
  esac
done
[[ -n $archs ]] || refuse "name the GPUs, as in ./dev hardware --offload-arch=sm_90,gfx942"
[[ ! -e $output || -e $output/programs.txt ]] ||
  refuse "$output exists and is not such a folder; remove it, or choose another with --output"

# It is built beside its place and moved there whole, so a failure leaves the last one as it was.
mkdir -p "$(dirname "$output")"
work=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$work"' EXIT
folder=$work/folder
mkdir -p "$folder"/{bin,lib,bench,test/runtime/backend-contract}
export PATH=$build/bin:$PATH

pack_contract_suite() {
  ferry-cc -O2 --offload-arch="$archs" "$source_dir/test/runtime/backend-contract/kernels.c" \
    -o "$folder/test/runtime/backend-contract/kernels"
  cp "$build/test/runtime/backend-contract/backend_contract_test" "$folder/bin"
}

# Prints those of a program's devices that are GPUs of a vendor in `archs`.
gpus_for() {
  local devices device
  devices=$(sed -nE 's#^(//|!) DEVICES:##p' "$1")
  for device in ${devices:-cuda hsa}; do
    case $device,$archs in
      cuda*,*sm_* | hsa*,*gfx*) echo "$device" ;;
    esac
  done
}

pack_programs() {
  local program device
  mkdir "$work/test"
  ln -s "$build/bin" "$work/bin"
  cp "$source_dir/test/program.sh" "$folder/test"
  cd "$source_dir"
  while read -r program; do
    [[ $program =~ $only ]] || continue
    for device in $(gpus_for "$program"); do echo "$device $program"; done
  done < <(find test/programs -type f -regex '.*\.\(c\|cpp\|[fF]90\|f\)' | sort) >"$folder/programs.txt" || true
  [[ -s $folder/programs.txt ]] || refuse "no program of test/programs matches '$only'"
  cut -d' ' -f2 "$folder/programs.txt" | uniq |
    FERRY_BUILD=$work xargs -P "$(nproc)" -I{} bash test/program.sh build "$source_dir/{}" "$archs"
  while read -r _ program; do
    cp --parents "$program" "$folder"
    cp "$work/$program".[0-9]* "$folder/$(dirname "$program")"
  done <"$folder/programs.txt"
}

# The twins stay source, for the machine's own nvcc or hipcc.
pack_benchmarks() {
  local suite=$source_dir/bench/suite
  cd "$work"
  ferry-c++ -O3 --offload-arch="$archs" -c "$suite/main.cpp"
  ferry-cc -O3 --offload-arch="$archs" -c "$suite"/{openmp_data,openmp,applications}.c
  ferry-c++ main.o openmp_data.o openmp.o applications.o -o "$folder/bench/c"
  ferry-fc -O3 --offload-arch="$archs" -c "$suite"/{openmp,applications}.f90
  ferry-fc main.o openmp_data.o openmp.o applications.o -lstdc++ -o "$folder/bench/fortran"
  cp "$suite"/{main.cpp,*.h,twins*.cu,twins.hip} "$folder/bench"
}

# Every Linux system has the C and C++ libraries, and the GPU's driver may need its newer ones.
pack_libraries() {
  local binaries
  cp "$build/bin/ferry" "$folder/bin"
  mapfile -t binaries < <(find "$folder" -type f -perm -u+x ! -name '*.sh')
  ldd "${binaries[@]}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|stdc\+\+|gcc_s)\.so/ { print $3 }' |
    sort -u | xargs cp -L -t "$folder/lib"
  strip "${binaries[@]}" "$folder"/lib/*
}

pack_contract_suite
pack_programs
pack_benchmarks
pack_libraries
tar -C "$folder" -czf "$folder/programs.tar.gz" --remove-files test/programs
cp "$source_dir/scripts/hardware/run" "$folder"
echo "$(ferry --version), built for $archs" >"$folder/version.txt"
rm -rf "$output"
mv "$folder" "$output"
echo "$output holds $(du -sm "$output" | cut -f1) MiB. Copy it to the machine, and there run: ./run SECONDS"
