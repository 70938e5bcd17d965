/* The rows that --rows and --tid keep: those that both options let through, by their own name and
 * thread or by those of a container that holds them. */
#ifndef SELECT_ROWS_H
#define SELECT_ROWS_H

#include "model/schema.h"

bool rows_are_chosen(const T2pOptions *options);
bool rows_want_name(const T2pOptions *options, const char *name);
bool rows_want_thread(const T2pOptions *options, int64_t tid);
bool rows_want(const T2pOptions *options, const Container *container);

/* It is a failure if a pattern matches none of `names`. */
void rows_check_names(const T2pOptions *options, GPtrArray *names, const char *path,
                      Report *report);

/* Hides the containers that are not wanted, except those that hold others that are, and leaves the
 * tracks of all these unused. It is a failure if an option matches no row. */
void rows_prune(const T2pOptions *options, Schema *schema, const char *path);

/* Undoes that for one track. */
void rows_keep_track(Track *track);

#endif
