/* cflags: -shared -fPIC -Dmain=tree_main */
#include "tree.h"
