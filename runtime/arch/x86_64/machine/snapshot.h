/* protocol/snapshot.h, for x86-64: the sixteen general registers, and the instruction pointer. */
#define TL_SNAPSHOT_REGISTERS 17
