#!/usr/bin/env bash
# Objects that disagree on architectures or on 'requires' are both named.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

sed 's/twice/again/' twice.c >again.c
ferry-cc --offload-arch=cpu,sm_90 -c main.c twice.c
ferry-cc --offload-arch=cpu -c again.c
fails ferry-cc main.o twice.o again.o
prints "'again.o' has no device code for sm_90, which 'twice.o' has.*--offload-arch=cpu\."
one_error
succeeds ferry-cc --offload-arch=cpu main.o twice.o again.o

ferry-cc --offload-arch=cpu -fopenmp-force-usm -c again.c
fails ferry-cc --offload-arch=cpu main.o twice.o again.o
prints "'twice.c' has no memory requirement, but 'again.c' has 'requires unified_shared_memory'"
one_error
