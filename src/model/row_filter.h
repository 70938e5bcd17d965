/* Selects rows by --rows and --tid. A row is kept if it passes both options. It passes one if
 * its own name or thread id matches, or that of an ancestor container.
 *
 * Any thread may call the predicates. The functions that change the schema are for the main
 * thread, after the shards have run. */
#ifndef MODEL_ROW_FILTER_H
#define MODEL_ROW_FILTER_H

#include "model/schema.h"

bool row_filter_is_set(const T2pOptions *options);
bool row_filter_keeps_name(const T2pOptions *options, const char *name);
bool row_filter_keeps_thread(const T2pOptions *options, int64_t tid);
bool row_filter_keeps(const T2pOptions *options, const Container *container);

/* Fails if a pattern of --rows matches none of `names`. */
void row_filter_check_names(const T2pOptions *options, GPtrArray *names, const char *path,
                            Diagnostics *diag);

/* Hides the containers that are not selected, and marks their tracks as unused. The ancestors of
 * a selected container stay visible, but without their tracks. Fails if an option matches no
 * row. */
void row_filter_prune(const T2pOptions *options, Schema *schema, const char *path);

/* Marks one pruned track as used again, and makes its container and ancestors visible. */
void row_filter_restore_track(Track *track);

#endif
