/*
 * The script's folder in debugfs: tapline/filter/NAME/EVENT/. As debugfs advises, a node that
 * cannot be made is no failure. All scripts share the first two folders, and no lock is common to
 * them under which the last could remove those, so they stay.
 */
#include "kernel/filter/filter.h"

#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "abi/target.h"

/*
 * A field takes three inodes, and all tracepoints together have over 100,000 fields. In a script
 * with more than this, or short of memory, an event's fields appear when its __arg0 is first
 * opened.
 */
#define TREE_EAGER_FIELDS 8192

#define TREE_NODE_BYTES 1024 /* an inode and a dentry */
#define TREE_FIELD_BYTES (3 * TREE_NODE_BYTES)
#define TREE_FOLDER_BYTES (2 * TREE_NODE_BYTES)

/* A file's i_private is its event's index, above its field's number. */
#define TREE_FIELD_BITS 32

struct tree_folder {
	struct dentry *dentry; /* NULL while the event's module is not loaded */
	bool filled;
};

/* Removal waits for files that are in use, so it must not hold this: opening one may take it. */
static DEFINE_MUTEX(tree_lock);
static struct tree_folder *tree_folders; /* by event */
static struct dentry *tree_root;
static bool tree_is_eager, tree_follows_modules;

static void *tree_key(u32 event, u32 field)
{
	return (void *)((unsigned long)event << TREE_FIELD_BITS | field);
}

static u32 tree_event_index(const struct inode *inode)
{
	return (unsigned long)inode->i_private >> TREE_FIELD_BITS;
}

static const struct tl_event *tree_event(const struct inode *inode)
{
	return &tl_module.events[tree_event_index(inode)];
}

static u32 tree_field_number(const struct inode *inode)
{
	return (u32)(unsigned long)inode->i_private;
}

static ssize_t tree_filter_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	char *text = kmalloc(TL_FILTER_TEXT_BYTES, GFP_KERNEL);
	ssize_t result;
	size_t length;

	if (!text)
		return -ENOMEM;
	tl_filter_get(tree_event(file_inode(file)), tree_field_number(file_inode(file)), text);
	length = strlen(text);
	text[length] = '\n';
	result = simple_read_from_buffer(to, size, position, text, length + 1);
	kfree(text);
	return result;
}

/* Each write is a whole filter. It can fail only with a number, so the reason goes to the log. */
static ssize_t tree_filter_write(struct file *file, const char __user *from, size_t size,
				 loff_t *position)
{
	const struct tl_event *event = tree_event(file_inode(file));
	struct tl_event_field field;
	char *refusal, *text;
	int err = -EFAULT;

	if (size > PAGE_SIZE)
		return -E2BIG;
	refusal = kzalloc(TL_MESSAGE_BYTES + size, GFP_KERNEL);
	if (!refusal)
		return -ENOMEM;
	text = refusal + TL_MESSAGE_BYTES;
	tl_field_numbered(event, tree_field_number(file_inode(file)), &field);
	if (!copy_from_user(text, from, size))
		err = tl_filter_set(event, &field, (struct tl_str){ text, size }, refusal);
	if (*refusal)
		pr_notice("%s: cannot set the filter %pD2: %s\n", THIS_MODULE->name, file, refusal);
	kfree(refusal);
	return err ?: (ssize_t)size;
}

static const struct file_operations tree_filter_operations = {
	.owner = THIS_MODULE,
	.read = tree_filter_read,
	.write = tree_filter_write,
	.llseek = default_llseek,
};

/* The first field to want a name gets it. */
static void tree_link_add(struct dentry *folder, const char *name, const char *target)
{
	struct dentry *taken = debugfs_lookup(name, folder);

	if (!taken && !strstarts(name, TL_FIELD_FILE))
		debugfs_create_symlink(name, folder, target);
	dput(taken);
}

static size_t tree_fields_bytes(const struct tl_event *event)
{
	size_t count = 0;

	for (u32 i = 0; i < event->group_count; i++)
		count += event->groups[i].member_count;
	return count * TREE_FIELD_BYTES;
}

/* False if there is no memory for it. */
static bool tree_folder_fill(u32 index)
{
	const struct tl_event *event = &tl_module.events[index];
	struct tree_folder *folder = &tree_folders[index];
	char file[sizeof(TL_FIELD_FILE "4294967295")], name[TL_FIELD_NAME_BYTES];

	if (!folder->dentry || folder->filled)
		return true;
	if (!tl_memory_charge(tree_fields_bytes(event)))
		return false;
	folder->filled = true;
	for (struct tl_event_field field = { 0 }; tl_field_next(event, &field);) {
		const char *short_name = tl_field_name(event, &field, name);

		snprintf(file, sizeof(file), TL_FIELD_FILE "%u", field.number);
		debugfs_create_file(file, 0600, folder->dentry, tree_key(index, field.number),
				    &tree_filter_operations);
		tree_link_add(folder->dentry, name, file);
		if (short_name != name)
			tree_link_add(folder->dentry, short_name, file);
		cond_resched();
	}
	return true;
}

static int tree_format_show(struct seq_file *out, void *unused)
{
	static const char conversions[] = {
		[TL_FIELD_SIGNED] = 'd', [TL_FIELD_UNSIGNED] = 'u',   [TL_FIELD_POINTER] = 'p',
		[TL_FIELD_STRING] = 's', [TL_FIELD_CHARACTERS] = 's',
	};
	const struct tl_event *event = tree_event(file_inode(out->file));
	char name[TL_FIELD_NAME_BYTES];

	for (struct tl_event_field field = { 0 }; tl_field_next(event, &field);) {
		tl_field_name(event, &field, name);
		seq_printf(out, "%s %%%c\n", name, conversions[field.member->type]);
	}
	return 0;
}

static int tree_format_open(struct inode *inode, struct file *file)
{
	bool filled;

	mutex_lock(&tree_lock);
	filled = tree_folder_fill(tree_event_index(inode));
	mutex_unlock(&tree_lock);
	return filled ? single_open(file, tree_format_show, NULL) : -ENOMEM;
}

static const struct file_operations tree_format_operations = {
	.owner = THIS_MODULE,
	.open = tree_format_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

static bool tree_event_exists(const struct tl_event *event)
{
	for (u32 i = 0; i < event->site_count; i++)
		if (!*event->sites[i].module || tl_module_is_loaded(event->sites[i].module))
			return true;
	return false;
}

static bool tree_event_is_in(const struct tl_event *event, const char *module)
{
	for (u32 i = 0; i < event->site_count; i++)
		if (!strcmp(event->sites[i].module, module))
			return true;
	return false;
}

static void tree_folder_update(u32 index)
{
	const struct tl_event *event = &tl_module.events[index];
	struct tree_folder *folder = &tree_folders[index];
	struct dentry *outdated = NULL;

	mutex_lock(&tree_lock);
	if (!tree_root || !tree_event_exists(event)) {
		outdated = folder->dentry;
		if (folder->filled)
			tl_memory_refund(tree_fields_bytes(event));
		*folder = (struct tree_folder){ 0 };
	} else if (!folder->dentry) {
		folder->dentry = debugfs_create_dir(event->name, tree_root);
		/* Lockdown lets a file be opened only if nobody may write it. */
		debugfs_create_file(TL_FIELD_FILE "0", 0444, folder->dentry, tree_key(index, 0),
				    &tree_format_operations);
		if (tree_is_eager)
			tree_folder_fill(index);
	}
	mutex_unlock(&tree_lock);
	debugfs_remove(outdated);
}

static int tree_module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	for (u32 i = 0; i < tl_module.event_count; i++)
		if (tree_event_is_in(&tl_module.events[i], module->name))
			tree_folder_update(i);
	return NOTIFY_OK;
}

static struct notifier_block tree_notifier = { .notifier_call = tree_module_changed };

/* Returns a reference, or NULL. Another script may make the folder at any moment. */
static struct dentry *tree_shared_folder(const char *name, struct dentry *parent)
{
	struct dentry *folder = debugfs_lookup(name, parent);

	if (folder)
		return folder;
	debugfs_create_dir(name, parent);
	return debugfs_lookup(name, parent);
}

static struct dentry *tree_root_create(void)
{
	struct dentry *top = tree_shared_folder(TL_DEVICE_FOLDER, NULL);
	struct dentry *shared = top ? tree_shared_folder("filter", top) : NULL;
	struct dentry *root = shared ? debugfs_create_dir(THIS_MODULE->name, shared) : NULL;

	dput(shared);
	dput(top);
	return IS_ERR(root) ? NULL : root;
}

static bool tree_fields_are_few(void)
{
	u64 bytes = 0;

	for (u32 i = 0; i < tl_module.event_count; i++)
		bytes += tree_fields_bytes(&tl_module.events[i]);
	return bytes <= min_t(u64, TREE_EAGER_FIELDS * TREE_FIELD_BYTES, tl_memory_room() / 2);
}

int tl_filter_tree_create(void)
{
	int err;

	tree_folders = tl_memory_alloc(tl_module.event_count * sizeof(*tree_folders), NUMA_NO_NODE);
	if (!tree_folders || !tl_memory_charge((size_t)tl_module.event_count * TREE_FOLDER_BYTES))
		return -ENOMEM;
	tree_is_eager = tree_fields_are_few();
	tree_root = tree_root_create();
	err = register_module_notifier(&tree_notifier);
	tree_follows_modules = !err;
	for (u32 i = 0; i < tl_module.event_count; i++)
		tree_folder_update(i);
	return err;
}

void tl_filter_tree_destroy(void)
{
	struct dentry *root = tree_root;

	if (tree_follows_modules)
		unregister_module_notifier(&tree_notifier);
	tree_root = NULL;
	for (u32 i = 0; tree_folders && i < tl_module.event_count; i++)
		tree_folder_update(i);
	debugfs_remove(root);
	tl_memory_free(tree_folders, tl_module.event_count * sizeof(*tree_folders));
}
