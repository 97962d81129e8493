#!/usr/bin/env bash
# `ferry devices` lists each device with its modes and limits, and says why a back end has none.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

succeeds ferry devices
prints '^cpu: .*--offload-arch=cpu' '^sim: ' '^(cuda|hsa): ' 'memory modes: copy \(default\)'
[[ -e /dev/nvidiactl ]] || prints '^cuda: no device: .+'

FERRY_DEVICES='cpu:2, SIM:mi300a' HSA_XNACK=1 ferry devices --json >devices.json
jq -e '[.devices[].backend] == ["cpu", "cpu", "sim"] and ([.devices[].uid] | unique | length) == 3
       and (.devices[2] | .lanes == 64 and .apu and .memory_modes[0] == "zero-copy")' devices.json

FERRY_DEVICES=cdua fails ferry devices
prints "did you mean 'cuda'"
fails ferry devcies
one_error
prints "unknown command 'devcies'; did you mean 'ferry devices'"
