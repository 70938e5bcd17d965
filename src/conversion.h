/* What the parts of one conversion share. */
#ifndef CONVERSION_H
#define CONVERSION_H

#include "io/output.h"
#include "model/schema.h"
#include "order/sorter.h"

struct T2pConversion {
    const T2pOptions *options;
    const char *tmpdir;
    Report *report;
    Crew *crew;
    Store *store;
    Outputs *outputs;
    Schema *schema;
    Sorter *records; /* each shard has a lane */
};

#endif
