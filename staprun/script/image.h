/* A built script: the .ko file, and the user half that it carries. */
#ifndef STAPRUN_SCRIPT_IMAGE_H
#define STAPRUN_SCRIPT_IMAGE_H

#include "abi/script.h"

struct image {
	char *path;
	char *bytes; /* the whole file */
	u64 size;
	struct tl_info info;
	struct tl_script *script;
};

/* `module` is a path, or the name of an installed module. Says why if it fails. */
bool image_open(struct image *image, const char *module);
/* It leaves `script`, whose globals last as long as the process does. */
void image_close(struct image *image);

/* The name that a run goes by: the file's, without its folder and ".ko". Free it. */
char *image_name(const char *module);

#endif
