/* The files of an older Paraver trace that a new one of its name does not replace, such as a view
 * of a counter that is gone. Beside the new labels they would mislead. One conversion gives all its
 * files one date, which tells them from those that the user has added or edited. */
#ifndef IO_STALE_H
#define IO_STALE_H

#include <glib.h>

/* Adds their paths to `found`, if `folder` is the NAME.cfg of an older trace. */
void stale_find(const char *folder, GPtrArray *found);

#endif
