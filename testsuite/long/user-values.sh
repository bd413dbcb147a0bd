#!/bin/bash
# timeout: 3600
# vm/user-values.sh with every compiler, level and linker.
MATRIX=all SEEDS='2 3 4' bash "$SRCDIR/vm/user-values.sh"
