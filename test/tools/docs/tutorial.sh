#!/usr/bin/env bash
# The tutorial's commands run, and print each line that it shows after them.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

awk '/^```sh/ { file = sprintf("step%02d.commands", ++step); next }
     /^```text/ { file = sprintf("step%02d.shown", step); next }
     /^```/ { file = "" }
     file { print > file }' "$FERRY_SOURCE/docs/tutorial.md"
for commands in step*.commands; do
  succeeds bash -e "$commands"
  while IFS= read -r line; do
    grep -qF -- "$line" output || { cat output; fail "$commands should print: $line"; }
  done <"${commands%.*}.shown"
done
