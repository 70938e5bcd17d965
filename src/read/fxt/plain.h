#ifndef READ_FXT_PLAIN_H
#define READ_FXT_PLAIN_H

#include "driver/conversion.h"

/* Shows FxtFiles of an unknown program: each record is a point event on its thread. */
void plain_read(T2pConversion *conversion, const GPtrArray *files);

#endif
