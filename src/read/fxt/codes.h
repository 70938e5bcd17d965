/* The names of events and of their words, and libfxt's own codes. All of it is static data. */
#ifndef READ_FXT_CODES_H
#define READ_FXT_CODES_H

#include <stdint.h>

enum {
    FXT_FLUSH_STOP = 0xfff4,
    FXT_FLUSH_START = 0xfff5,
    FXT_CALIBRATE_FIRST = 0xfffa,
    FXT_CALIBRATE_LAST = 0xfffc,
    FXT_KEY_CHANGE = 0xfffe,
    FXT_SETUP = 0xffff
};

/* `fields` names the payload's words, with a space between. A word is an unsigned number unless its
 * name starts with - (signed), @ (hexadecimal) or $ (a string, which fills the rest). */
typedef struct {
    const char *name;
    const char *fields;
} FxtMeaning;

/* NULL for a code that is not libfxt's own. */
const FxtMeaning *fxt_own_meaning(uint32_t code);

#endif
