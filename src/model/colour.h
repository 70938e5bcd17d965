/* Default colours, for values to which the trace gives none. */
#ifndef MODEL_COLOUR_H
#define MODEL_COLOUR_H

#include <stdbool.h>
#include <stdint.h>

/* Returns 0xRRGGBB, computed from the name alone, so that it is the same in every run and
 * format. It is never red or brown, which runtimes use for idleness and overhead. */
uint32_t colour_of_name(const char *name);

/* Whether text on this colour should be white. */
bool colour_is_dark(uint32_t colour);

#endif
