#!/usr/bin/env bash
# What `dispatch` cannot do is an error at its line, never a call of the wrong function.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >reference.cpp <<'EOF'
void on_device(int*& p);
#pragma omp declare variant(on_device) match(construct = {dispatch}) adjust_args(need_device_ptr : p)
void on_host(int*& p);
void call(int* p) {
#pragma omp dispatch
  on_host(p);
}
EOF
fails ferry-c++ --offload-arch=cpu -c reference.cpp
one_error
prints "reference.cpp:6:11: error: 'dispatch' does not support need_device_ptr on this parameter"
