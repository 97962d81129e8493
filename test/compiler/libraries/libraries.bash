# shellcheck shell=bash disable=SC2034
# For the tests of device code that crosses shared libraries.
export LD_LIBRARY_PATH=$PWD OMP_TARGET_OFFLOAD=mandatory
everywhere=--offload-arch=cpu,sim,sm_90,gfx942
shared=(-O2 -fPIC -shared -I "$PROGRAMS" -L.)

right_on_every_device() {
  local device
  for device in cpu sim:h100 sim:mi300x cuda hsa; do
    FERRY_DEVICES=$device LD_LIBRARY_PATH=$PWD:$FERRY_BUILD/test/doubles succeeds "$@"
  done
}
