/* Passes the elements of an XML file to a visitor. No external entity is ever fetched. It keeps no
 * state between calls, so any thread may call it. */
#ifndef READ_HPCTOOLKIT_XML_H
#define READ_HPCTOOLKIT_XML_H

#include "input/source.h"

typedef struct {
    const char *name;
    const char **attributes;
    int64_t position; /* in the file */
} HpcElement;

typedef struct {
    void (*start)(void *data, const HpcElement *element);
    void (*end)(void *data, const char *name);
} HpcXmlVisitor;

/* Returns false if the file is damaged. Fails in a build without expat. */
bool hpc_xml_read(const Source *source, const HpcXmlVisitor *visitor, void *data);

/* Returns the attribute's value, or NULL if the element does not have it. */
const char *hpc_attribute(const HpcElement *element, const char *name);

#endif
