#!/usr/bin/env bash
# The folder that ./dev hardware makes works once moved, and reports failures and a lack of time.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

pack=$FERRY_SOURCE/scripts/hardware/pack.sh
succeeds "$pack" --offload-arch=sm_90,gfx942,sim --only=samples/saxpy.c --output=made
mv made 'moved here'
folder=$PWD/'moved here'
succeeds env LD_LIBRARY_PATH="$folder/lib" ldd "$folder"/bench/fortran "$folder"/bin/*
never_prints "not found|=> $FERRY_BUILD|llvm"

# Real twins would need the real driver. These say that their triad takes no time.
mkdir tools
cat >tools/nvcc <<'EOF'
#!/bin/bash
printf '#!/bin/sh\necho triad 0\n' >"${*: -1}" && chmod +x "${*: -1}"
EOF
chmod +x tools/nvcc
on_doubles() {
  PATH=$PWD/tools:/usr/bin:/bin LD_LIBRARY_PATH=$FERRY_BUILD/test/doubles \
    DOUBLE_PROGRAM=$folder/test/runtime/backend-contract/kernels "$folder/run" "$@"
}
succeeds on_doubles 500 small
cmp output "$folder/report.txt"
prints '^passed +contract .*/cuda$' '^passed +contract .*/hsa$' '^passed .*saxpy.c on cuda$' \
  '^passed .*saxpy.c on hsa$' '^passed +benchmark fortran on hsa$' '^triad +[0-9.]+ +[0-9.]+ *$' \
  '^triad +0.0 +[0-9.]+ +0.00 +[0-9.]+ +0.00$' ' 0 failed, [0-9]+ skipped, 0 unfinished'

printf '#!/bin/sh\necho wrong sum\nexit 3\n' >"$folder/test/programs/samples/saxpy.c.0"
printf '#!/bin/sh\nexec sleep 600\n' >"$folder/bench/c"
printf '#!/bin/sh\n' >"$folder/bin/backend_contract_test"
fails on_doubles 6 small
prints '^FAILED .*saxpy.c on hsa$' '^ +wrong sum$' '^unfinished +benchmark c on cuda$' ' 2 failed'

DOUBLE_GPUS=0 fails on_doubles 6
prints 'no GPU that Ferry can use'
fails "$pack" --offload-arch=sm_90 --output=.
prints 'is not such a folder'
