/* Makes one schema again of those that the processes of a team have added to, each for itself. */
#ifndef MODEL_UNION_H
#define MODEL_UNION_H

#include "base/team.h"
#include "model/schema.h"
#include "order/sorter.h"

typedef struct Union Union;

/* Call while all have the same schema. */
Union *union_begin(Schema *schema, Team *team);

/* They have the same again, with the same ids. What was added in between keeps its address but may
 * change its id, so the lanes of `records` that are new since the last call get a Translation. */
void union_end(Union *self, Sorter *records);

#endif
