#!/usr/bin/env bash
# Each kind of waste is found at its line, and nothing else is.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cp "$FERRY_SOURCE/test/tools/profile/every_finding.c" .
ferry-cc -O2 --offload-arch=sim-nvidia every_finding.c -o program
FERRY_DEVICES=sim succeeds ferry profile --json profile.json -- ./program
succeeds jq -r '.findings[] | "\(.line):\(.kind) \(.variable)" | rtrimstr(" ")' profile.json
sort -n output | diff - <(grep -n '// FINDS' every_finding.c | sed 's/:.*FINDS /:/')
