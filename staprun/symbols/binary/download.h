/*
 * Debug files from the servers in DEBUGINFOD_URLS. Another process fetches each one into the
 * cache, so that nothing here waits for the network, and a run can end at any time.
 */
#ifndef STAPRUN_SYMBOLS_BINARY_DOWNLOAD_H
#define STAPRUN_SYMBOLS_BINARY_DOWNLOAD_H

#include "abi/base.h"

/* That process is `staprun DOWNLOAD_OPTION BUILD-ID`. This is its main function. */
#define DOWNLOAD_OPTION "--download"
int download_run(const char *digits);

/*
 * Opens the file if it is in the cache. If not, it may be sent for, which sets `*ticket`. `owner`
 * is what the user knows it by.
 */
int download_open(const char *digits, const char *owner, u32 *ticket);
bool download_is_pending(u32 ticket);
bool downloads_are_pending(void);
/* Notices the downloads that have ended, and starts those that were waiting their turn. */
void downloads_tend(void);

/*
 * While no probe is armed, a download may be waited for, as long as `is_hurried` says no. All such
 * waits of a run together have one short limit. NULL allows none.
 */
void downloads_allow_wait(bool (*is_hurried)(void));
void downloads_wait(void);
/* Abandons those that are under way, and says so. */
void downloads_stop(void);

/* libdw itself would ask the servers, and wait. Between these two it does not know of them. */
void servers_hide(void);
void servers_show(void);

#endif
