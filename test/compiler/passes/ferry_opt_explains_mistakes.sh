#!/usr/bin/env bash
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'target triple = "nvptx64-nvidia-cuda"' >gpu.ll
succeeds ferry-opt --offload-arch=sm_90 -passes=simplify,lower-loops gpu.ll
fails ferry-opt --offload-arch=sm_90 -passes=simplify,lower-lops gpu.ll
prints "a link for sm_90 with these options has no step 'lower-lops'; --list"
fails ferry-opt -passes=simplify gpu.ll
prints '^gpu.ll: error: this is IR for nvptx64-nvidia-cuda; name such a device with --offload-arch'

printf '\nnonsense\n' >broken.ll
fails ferry-opt -passes=simplify broken.ll
prints '^broken.ll:2: error: '
fails ferry-opt -passes=simplify absent.ll
prints '^absent.ll: error: .*No such file'
fails ferry-opt -passes=simplify
prints 'no input file; usage: '
