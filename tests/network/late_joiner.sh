#!/bin/sh
# late_joiner.sh SERVER CLIENT: a second client must be sent what the first one spawned.
set -eu
output=$("$1" 2 | { read -r port && "$2" "$port" archer Zoë && "$2" "$port" scout; })
expected='joined a world of 0 units
spawned archer as 1
spawned Zoë as 2
joined a world of 2 units
  1: archer
  2: Zoë
spawned scout as 3'
echo "$output"
[ "$output" = "$expected" ]
