/* Walks the elements of an XML file. No entity is ever fetched. */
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

/* False if the file is damaged. Fails in a build without expat. */
bool hpc_xml_read(const Source *source, const HpcXmlVisitor *visitor, void *data);

/* NULL if the element lacks it. */
const char *hpc_attribute(const HpcElement *element, const char *name);

#endif
