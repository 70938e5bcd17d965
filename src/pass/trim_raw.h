/* Trims the raw events of --dump to the window and to the streams that --rows names. Readers apply
 * --tid themselves, because only they know which thread an event belongs to. */
#ifndef PASS_TRIM_RAW_H
#define PASS_TRIM_RAW_H

#include "model/raw_streams.h"
#include "pass/trim.h"

/* Call when the streams are declared, and before any record is added. Returns NULL if the options
 * keep everything. */
Pass *trim_raw_new(const TrimSetup *setup, const RawStreams *raw);

#endif
