/* The rows that --rows and --tid keep: those that both options let through, by their own name and
 * thread or by those of a container that holds them. */
#ifndef MODEL_ROW_FILTER_H
#define MODEL_ROW_FILTER_H

#include "model/schema.h"

bool row_filter_is_set(const T2pOptions *options);
bool row_filter_keeps_name(const T2pOptions *options, const char *name);
bool row_filter_keeps_thread(const T2pOptions *options, int64_t tid);
bool row_filter_keeps(const T2pOptions *options, const Container *container);

/* It is a failure if a pattern matches none of `names`. */
void row_filter_check_names(const T2pOptions *options, GPtrArray *names, const char *path,
                            Diagnostics *diag);

/* Hides the containers that are not wanted, except those that hold others that are, and leaves the
 * tracks of all these unused. It is a failure if an option matches no row. */
void row_filter_prune(const T2pOptions *options, Schema *schema, const char *path);

/* Undoes that for one track. */
void row_filter_restore_track(Track *track);

#endif
