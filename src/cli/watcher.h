/* A thread beside the conversion that draws the progress bar, and removes the unfinished outputs
 * when a signal ends the program. */
#ifndef CLI_WATCHER_H
#define CLI_WATCHER_H

#include "trace2paje.h"

typedef struct Watcher Watcher;

/* Call before any other thread starts, since those must inherit the blocked signals. */
Watcher *watcher_start(T2pConversion *conversion, gboolean show_progress);

/* Erases the bar. */
void watcher_stop(Watcher *watcher);

/* Ends the program as the signal does by default. */
void die_by_signal(int number);

#endif
