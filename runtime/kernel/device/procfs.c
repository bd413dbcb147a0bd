/*
 * The script's files under /proc/systemtap/MODULE. Each read and write waits for staprun to run a
 * handler. The top folder is shared by all scripts and is never removed, and staprun sees to it
 * that only one module at a time adds files.
 */
#include "kernel/context/lane.h"

#include <linux/namei.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "kernel/device/device.h"

#define PROCFS_TOP "systemtap"
#define PROCFS_MAX_BYTES SZ_16M
#define PROCFS_NODE_BYTES SZ_2K /* ours, and the kernel's entry, inode and dentry */

struct procfs_node {
	struct procfs_node *next;
	struct proc_dir_entry *parent, *entry;
	bool is_folder;
	u32 read_probe, write_probe;
	char name[];
};

struct procfs_request {
	struct list_head link;
	u64 id;
	u32 probe;
	bool taken, answered;
	char *bytes; /* what was written, and then the answer, which may be an ERR_PTR() */
	u32 length;
};

static struct proc_dir_entry *procfs_root;
static struct procfs_node *procfs_nodes;

static DEFINE_MUTEX(procfs_lock);
static DECLARE_WAIT_QUEUE_HEAD(procfs_askers);
static LIST_HEAD(procfs_requests);
static u64 procfs_last_id;
static u32 procfs_untaken;
static bool procfs_closing;

/* Whoever can open a file can keep its text, so those leave reports enough to run with. */
static char *procfs_text_copy(const void __user *from, u32 length)
{
	return tl_memory_borrow_copy(from, length, tl_memory_float() / 2);
}

static int procfs_ask(struct procfs_request *request)
{
	int err;

	mutex_lock(&procfs_lock);
	request->id = ++procfs_last_id;
	list_add_tail(&request->link, &procfs_requests);
	procfs_untaken++;
	mutex_unlock(&procfs_lock);
	wake_up(&tl_pollers);

	err = wait_event_killable(procfs_askers,
				  READ_ONCE(request->answered) || READ_ONCE(procfs_closing));

	mutex_lock(&procfs_lock);
	list_del(&request->link);
	procfs_untaken -= !request->taken;
	mutex_unlock(&procfs_lock);
	if (IS_ERR(request->bytes)) {
		err = PTR_ERR(request->bytes);
		*request = (struct procfs_request){ 0 };
	}
	return request->answered ? 0 : err ?: -EIO;
}

/* An open file keeps the last answer, so that reading it in pieces runs the handler once. */
struct procfs_text {
	struct mutex lock;
	char *bytes;
	u32 length;
};

static int procfs_open(struct inode *inode, struct file *file)
{
	const struct procfs_node *node = pde_data(inode);
	struct procfs_text *text;

	if ((file->f_mode & FMODE_READ && node->read_probe == TL_NO_PROBE) ||
	    (file->f_mode & FMODE_WRITE && node->write_probe == TL_NO_PROBE))
		return -EACCES;
	text = tl_memory_borrow(sizeof(*text), tl_memory_float() / 2);
	if (!text)
		return -ENOMEM;
	mutex_init(&text->lock);
	file->private_data = text;
	return 0;
}

static int procfs_release(struct inode *inode, struct file *file)
{
	struct procfs_text *text = file->private_data;

	tl_memory_free(text->bytes, text->length);
	tl_memory_free(text, sizeof(*text));
	return 0;
}

static ssize_t procfs_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	const struct procfs_node *node = pde_data(file_inode(file));
	struct procfs_request request = { .probe = node->read_probe };
	struct procfs_text *text = file->private_data;
	ssize_t result = 0;

	if (mutex_lock_killable(&text->lock))
		return -EINTR;
	if (!*position || !text->bytes) {
		result = procfs_ask(&request);
		tl_memory_free(text->bytes, text->length);
		text->bytes = request.bytes;
		text->length = request.length;
	}
	if (!result)
		result = simple_read_from_buffer(to, count, position, text->bytes, text->length);
	mutex_unlock(&text->lock);
	return result;
}

/* What does not fit in a string is left for the writer's next call. */
static ssize_t procfs_write(struct file *file, const char __user *from, size_t count,
			    loff_t *position)
{
	const struct procfs_node *node = pde_data(file_inode(file));
	u32 length = min3((u64)count, tl_limits.string_bytes, (u64)PROCFS_MAX_BYTES);
	struct procfs_request request = { .probe = node->write_probe, .length = length };
	int err;

	request.bytes = procfs_text_copy(from, length);
	if (IS_ERR(request.bytes))
		return PTR_ERR(request.bytes);
	err = procfs_ask(&request);
	tl_memory_free(request.bytes, request.length);
	return err ?: (ssize_t)length;
}

static const struct proc_ops procfs_operations = {
	.proc_open = procfs_open,
	.proc_release = procfs_release,
	.proc_read = procfs_read,
	.proc_write = procfs_write,
	.proc_lseek = default_llseek,
};

bool tl_procfs_pending(void)
{
	return READ_ONCE(procfs_untaken);
}

int tl_procfs_take(struct tl_procfs_message *message)
{
	struct procfs_request *request;
	int err = -EAGAIN;

	mutex_lock(&procfs_lock);
	list_for_each_entry(request, &procfs_requests, link) {
		if (request->taken)
			continue;
		request->taken = true;
		procfs_untaken--;
		message->id = request->id;
		message->probe = request->probe;
		message->length = min(message->length, request->length);
		err = 0;
		if (copy_to_user(u64_to_user_ptr(message->bytes), request->bytes, message->length))
			err = -EFAULT;
		break;
	}
	mutex_unlock(&procfs_lock);
	return err;
}

int tl_procfs_answer(const struct tl_procfs_message *message)
{
	u32 length = min_t(u32, message->length, PROCFS_MAX_BYTES);
	char *bytes = procfs_text_copy(u64_to_user_ptr(message->bytes), length);
	struct procfs_request *request;

	mutex_lock(&procfs_lock);
	list_for_each_entry(request, &procfs_requests, link) {
		if (request->id != message->id || !request->taken || request->answered)
			continue;
		swap(request->bytes, bytes);
		swap(request->length, length);
		WRITE_ONCE(request->answered, true);
	}
	mutex_unlock(&procfs_lock);
	wake_up_all(&procfs_askers);
	if (!IS_ERR(bytes))
		tl_memory_free(bytes, length);
	return 0;
}

static bool procfs_exists(const char *name)
{
	struct path path;

	if (kern_path(name, 0, &path))
		return false;
	path_put(&path);
	return true;
}

/* procfs warns of a name that it has already, so look first. */
static int procfs_make_root(void)
{
	char name[sizeof(PROCFS_TOP "/") + MODULE_NAME_LEN];

	if (procfs_root)
		return 0;
	if (!procfs_exists("/proc/" PROCFS_TOP) &&
	    (!procfs_exists("/proc/modules") || !proc_mkdir(PROCFS_TOP, NULL)))
		return -ENOENT;
	snprintf(name, sizeof(name), PROCFS_TOP "/%s", THIS_MODULE->name);
	procfs_root = proc_mkdir(name, NULL);
	return procfs_root ? 0 : -ENOMEM;
}

/* Makes a file, or with no `file` finds or makes a folder. */
static struct proc_dir_entry *procfs_make(struct proc_dir_entry *parent, const char *name,
					  const struct tl_procfs_file *file)
{
	size_t bytes = strlen(name) + 1;
	struct procfs_node *node;

	if (!*name || !strcmp(name, ".") || !strcmp(name, ".."))
		return ERR_PTR(-EINVAL);
	for (node = procfs_nodes; node; node = node->next)
		if (node->parent == parent && !strcmp(node->name, name))
			return node->is_folder && !file ? node->entry : ERR_PTR(-EEXIST);
	node = tl_memory_charge(PROCFS_NODE_BYTES)
		       ? kzalloc(struct_size(node, name, bytes), GFP_KERNEL)
		       : NULL;
	if (!node)
		return ERR_PTR(-ENOMEM);
	memcpy(node->name, name, bytes);
	node->parent = parent;
	node->is_folder = !file;
	if (file) {
		node->read_probe = file->read_probe;
		node->write_probe = file->write_probe;
		node->entry = proc_create_data(name, S_IFREG | (file->mode & 0666), parent,
					       &procfs_operations, node);
	} else {
		node->entry = proc_mkdir(name, parent);
	}
	if (!node->entry) {
		kfree(node);
		return ERR_PTR(-ENOMEM);
	}
	node->next = procfs_nodes;
	procfs_nodes = node;
	return node->entry;
}

int tl_procfs_add(struct tl_procfs_file *file)
{
	struct proc_dir_entry *entry;
	char *rest = file->path;
	int err;

	if (file->path[sizeof(file->path) - 1])
		return -ENAMETOOLONG;
	err = procfs_make_root();
	if (err)
		return err;
	for (entry = procfs_root; rest && !IS_ERR(entry);) {
		const char *name = strsep(&rest, "/");

		entry = procfs_make(entry, name, rest ? NULL : file);
	}
	return PTR_ERR_OR_ZERO(entry);
}

void tl_procfs_destroy(void)
{
	/* Removal waits for those who are in a read or a write. */
	WRITE_ONCE(procfs_closing, true);
	wake_up_all(&procfs_askers);
	proc_remove(procfs_root);
	while (procfs_nodes) {
		struct procfs_node *node = procfs_nodes;

		procfs_nodes = node->next;
		kfree(node);
	}
}
