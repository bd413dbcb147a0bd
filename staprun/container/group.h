/* Finding control groups among this machine's mounts. */
#ifndef STAPRUN_CONTAINER_GROUP_H
#define STAPRUN_CONTAINER_GROUP_H

#include <sys/types.h>

/*
 * `name` is as /proc/PID/cgroup shows it, or else the path of the group's directory. Returns a
 * descriptor, or says what is wrong and returns -1.
 */
int group_open(const char *name);
/* The first process that is found in a group or below it, or 0. */
pid_t group_process(int group);

/* Gets a container's id, which is not terminated, and the path of its group's directory. */
typedef void group_visit_fn(const char *id, const char *path, void *data);
/* Visits each container's group, before any group below it. */
void groups_of_containers(group_visit_fn *visit, void *data);

#endif
