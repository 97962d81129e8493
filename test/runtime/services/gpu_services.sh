#!/usr/bin/env bash
# Output, the heap, indirect calls and device destructors work through each GPU back end.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

succeeds ferry-c++ -O2 --offload-arch=sm_90,gfx942,sim "$PROGRAMS/library/objects.cpp" -o objects
for backend in cuda hsa sim; do
  LD_LIBRARY_PATH=$FERRY_BUILD/test/doubles FERRY_DEVICES=$backend succeeds ./objects
  prints "device copy destroyed with 12"
done
