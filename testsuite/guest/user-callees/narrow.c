/* cflags: -m32 -fno-pie -no-pie */
#include "tree.h"
