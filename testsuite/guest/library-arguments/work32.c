/* cflags: -g -m32 */
#include "arguments.h"
