// Built with no DWARF.
#include "shapes.h"

int Counted::plain = 41;
