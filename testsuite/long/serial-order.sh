#!/bin/bash
# vm/serial-order.sh over forty more scripts.
set -eu

FIRST=100 COUNT=40 bash "$SRCDIR/vm/serial-order.sh"
