# shellcheck shell=bash
# Holds the kernels of bench/suite to the resources of their hand-written twins. The caller writes
# twins.json, an object of {registers, spills, stack_bytes, shared_bytes} by kernel name.
SUITE=$FERRY_SOURCE/bench/suite

# Arguments: the architecture, and the most registers for a simple streaming loop.
compare_with_twins() {
  local source
  ferry-cc -O3 -shared -fPIC --offload-arch="$1" "$SUITE"/{openmp,applications}.c -o c.so
  ferry-fc -O3 -shared -fPIC --offload-arch="$1" "$SUITE"/{openmp,applications}.f90 -o fortran.so
  for source in c fortran; do
    ferry kernels --json "$source.so" | jq -r --slurpfile twins twins.json \
      --arg source "$source" --argjson streaming "$2" '
      . as $kernels | $twins[0] | to_entries[] | .key as $name | .value as $twin
      | [$kernels[] | select(.name | test("(_[0-9a-f]+_|P)" + $name + "_l[0-9]+$"))][0]
      | ($name | test("dot|matvec|histogram|monte_carlo")) as $reduces
      | [if . == null then "missing" else
           (select(.registers > ([$twin.registers + 4, $twin.registers * 1.1] | max)) | "registers"),
           (select(($name | test("triad|daxpy")) and .registers > $streaming) | "registers"),
           (select(.spills > $twin.spills) | "spills"),
           (select(.stack_bytes > $twin.stack_bytes) | "stack"),
           (select(.shared_bytes != $twin.shared_bytes and ($reduces | not)) | "shared memory"),
           (select(.mode == "generic") | "mode")
         end] as $faults
      | "\($source) \($name): \(.mode), \(.registers) registers (twin \($twin.registers)), " +
        "\(.shared_bytes) B shared, \(.stack_bytes) B stack (twin \($twin.stack_bytes)): " +
        if $faults == [] then "ok" else "TOO MUCH: " + ($faults | join(", ")) end'
  done | tee table
  [[ $(grep -c ': ok$' table) == 34 ]] || fail "each of 17 kernels should match its twin twice"
}
