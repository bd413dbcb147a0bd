#!/bin/bash
# vm/tail-calls.sh over many more programs.
set -eu

FIRST=100 COUNT=63 bash "$SRCDIR/vm/tail-calls.sh"
