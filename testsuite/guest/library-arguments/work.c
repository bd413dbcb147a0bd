/* cflags: -g */
#include "arguments.h"
