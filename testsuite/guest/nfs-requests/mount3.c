/* Mounts the export on `client` with version 3. Giving its handle saves asking mountd for that. */
#include "sockets.h"

#include <sys/mount.h>

#include <linux/nfs_mount.h>

int main(void)
{
	struct nfs_mount_data data = {
		.version = NFS_MOUNT_VERSION,
		.flags = NFS_MOUNT_VER3 | NFS_MOUNT_TCP | NFS_MOUNT_NONLM,
		.rsize = 65536,
		.wsize = 4096,
		.timeo = 600,
		.acregmin = 60,
		.acregmax = 60,
		.addr = loopback(AF_INET, 1, 2049).v4,
		.hostname = "planted",
		/* A handle of version 1, for the root of the file system whose number is 0. */
		.root = { 8, { 1, 0, 1, 0 } },
	};

	return MUST(mount("planted:/", "client", "nfs", 0, &data));
}
