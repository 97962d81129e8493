# shellcheck shell=bash
# Holds the kernels of bench/suite to the resources of their hand-written twins. The caller writes
# twins.json, an object of {registers, spills, stack_bytes} by kernel name.
SUITE=$FERRY_SOURCE/bench/suite

# Arguments: the architecture, and the most registers for a simple streaming loop.
compare_with_twins() {
  local source
  ferry-cc -O3 -shared -fPIC --offload-arch="$1" "$SUITE/openmp.c" -o openmp.c.so
  ferry-fc -O3 -shared -fPIC --offload-arch="$1" "$SUITE/openmp.f90" -o openmp.f90.so
  for source in openmp.c openmp.f90; do
    ferry kernels --json "$source.so" | jq -r --slurpfile twins twins.json \
      --arg source "$source" --argjson streaming "$2" '
      . as $kernels | $twins[0] | to_entries[] | .key as $name | .value as $twin
      | [$kernels[] | select(.name | test("[_P]" + $name + "_l[0-9]+$"))][0]
      | ($name | test("dot|matvec|histogram|monte_carlo")) as $reduces
      | [if . == null then "missing" else
           (select(.registers > ([$twin.registers + 4, $twin.registers * 1.1] | max)) | "registers"),
           (select(($name | test("triad|daxpy")) and .registers > $streaming) | "registers"),
           (select(.spills > $twin.spills) | "spills"),
           (select(.stack_bytes > $twin.stack_bytes) | "stack"),
           (select(.shared_bytes > 0 and ($reduces | not)) | "shared memory")
         end] as $faults
      | "\($source) \($name): \(.mode), \(.registers) registers (twin \($twin.registers)), " +
        "\(.shared_bytes) B shared, \(.stack_bytes) B stack: " +
        if $faults == [] then "ok" else "TOO MUCH: " + ($faults | join(", ")) end'
  done | tee table
  [[ $(grep -c ': ok$' table) == 20 ]] || fail "each of ten kernels should match its twin twice"
}
