#ifndef READ_STARPU_STARPU_H
#define READ_STARPU_STARPU_H

#include "read/starpu/side/side.h"
#include "read/starpu/survey.h"

/* Interprets the ranks side by side, then pairs their messages. The side files' entries point to
 * names that `survey` owns, so finish them before freeing it. */
void starpu_read(T2pConversion *conversion, Survey *survey, SideFiles *side_files);

#endif
