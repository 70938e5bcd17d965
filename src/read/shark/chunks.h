/* Checks that the files of a recording are the chunks of one run, and that none is missing. A file
 * has no header, so the evidence is its name, its first and last records, and their times. */
#ifndef READ_SHARK_CHUNKS_H
#define READ_SHARK_CHUNKS_H

#include "read/shark/survey.h"

/* Fails on files of different runs. Reports a missing chunk as damage, and marks the gap in the
 * survey's pieces. */
void shark_check_chunks(SharkSurvey *survey, FileTree *tree, Diagnostics *diag);

#endif
