/* What the files of Docker, containerd, CRI-O and Podman say of a container. */
#ifndef STAPRUN_CONTAINER_RECORDS_H
#define STAPRUN_CONTAINER_RECORDS_H

#include "core/container.h"

/* `id` is at least the short form of one. Fills in each fact that is NULL and that it finds. */
void records_read(const char *id, char *facts[TL_CONTAINER_FACTS]);

#endif
