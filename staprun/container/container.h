/* The containers that run on this machine. */
#ifndef STAPRUN_CONTAINER_CONTAINER_H
#define STAPRUN_CONTAINER_CONTAINER_H

/*
 * Opens the control group of the container that has this name, or whose id starts so. Returns a
 * descriptor, or says what is wrong and returns -1.
 */
int container_open(const char *wanted);

#endif
