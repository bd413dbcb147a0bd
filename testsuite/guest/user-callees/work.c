/* cflags: -g */
#include "tree.h"
