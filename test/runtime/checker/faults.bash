# shellcheck shell=bash
# Builds a file of faults, and holds each report to the kind and line that the file marks.

build_checked() {
  local source=$1 compiler=ferry-cc
  shift
  [[ $source != *.cpp ]] || compiler=ferry-c++
  [[ ${source,,} != *.f90 ]] || compiler=ferry-fc
  "$compiler" -fsanitize=offload --offload-arch="${ARCHS:-cpu,sim-nvidia}" -w "$@" "$source" -o checked
}

# Prints "LINE KIND [CASE [ADVICE]]" for each mark. ADVICE is a pattern for the remedy.
marks() { grep -nE '(//|!) FAULT ' "$1" | sed 's/:.* FAULT / /'; }

# A race has two accesses, and either may come second.
reports() {
  local file=${1##*/} line=$2 kind=$3 advice=$4 other='$^'
  [[ $kind != data-race ]] || other="$file:$line:[0-9]+: note: the other access"
  one_error
  prints "error: $kind: " "$file:$line:[0-9]+: error: |$other" "note: to fix it, .*$advice"
  never_prints 'NAME|a variable|\btmp\b'
}

# A program that goes on past a race gets one report for each line that takes part, at most.
reports_nothing_else() {
  local source=$1 name=$2 racing count
  racing=$(grep -cE "(FAULT data-race|ALSO) $name( |\$)" "$source")
  FERRY_SANITIZE=halt_on_error=0 fails ./checked "$name"
  count=$(grep -c 'error:' output)
  ((count >= 1 && count <= racing)) || { cat output; fail "$name: $count reports for $racing lines"; }
}

finds_faults() {
  local source=$1 line kind name advice device
  while read -r line kind name advice; do
    for device in ${DEVICES:-cpu sim}; do
      FERRY_DEVICES=$device fails ./checked "$name"
      reports "$source" "$line" "$kind" "$advice"
      [[ $kind != data-race || -z $name ]] ||
        FERRY_DEVICES=$device reports_nothing_else "$source" "$name"
    done
  done < <(marks "$source")
}

check_cases() {
  local source=$FERRY_SOURCE/test/runtime/checker/faults/$1 level name device
  for level in -O0 -O2; do
    build_checked "$source" "$level"
    finds_faults "$source"
    build_checked "$source" "$level" -DFIXED
    for name in $(marks "$source" | cut -d' ' -f3); do
      for device in cpu sim; do
        FERRY_SANITIZE=detect_leaks=1 FERRY_DEVICES=$device succeeds ./checked "$name"
        never_prints .
      done
    done
  done
}
