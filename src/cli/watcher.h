/* A background thread that draws the progress bar and waits for fatal signals. On such a signal, it
 * removes the unfinished outputs and then terminates the process with that signal. */
#ifndef CLI_WATCHER_H
#define CLI_WATCHER_H

#include "trace2paje.h"

typedef struct CliWatcher CliWatcher;

/* Blocks the fatal signals and starts the thread. Call it before the conversion starts its own
 * threads, which must inherit the signal mask. `conversion` must outlive the watcher. */
CliWatcher *watcher_start(T2pConversion *conversion, gboolean show_progress);

/* Stops the thread, erases the bar, unblocks the signals and frees the watcher. Call it on the
 * thread that started the watcher. */
void watcher_stop(CliWatcher *watcher);

/* Terminates the process with the default action of a signal. */
void die_by_signal(int number);

#endif
