#include "read/hpctoolkit/xml.h"

#include <string.h>

const char *hpc_attribute(const HpcElement *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

#ifdef HAVE_EXPAT
#include <expat.h>

enum { CHUNK_SIZE = 256 << 10, NESTING_MAX = 1000000 };

typedef struct {
    XML_Parser parser;
    const Source *source;
    const HpcXmlVisitor *visitor;
    void *data;
    int64_t skipped;
    unsigned nesting;
} HpcXmlWalk;

static int64_t walk_position(const HpcXmlWalk *walk)
{
    return walk->skipped + MAX(XML_GetCurrentByteIndex(walk->parser), 0);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    HpcXmlWalk *walk = data;
    if (++walk->nesting > NESTING_MAX)
        diag_fail(walk->source->diag, T2P_ERROR_FAILED,
                  "%s: elements are nested more than %d deep, the limit", walk->source->input->path,
                  NESTING_MAX);
    walk->visitor->start(
        walk->data,
        &(HpcElement){.name = name, .attributes = attributes, .position = walk_position(walk)});
}

static void on_end(void *data, const char *name)
{
    HpcXmlWalk *walk = data;
    walk->nesting--;
    walk->visitor->end(walk->data, name);
}

bool hpc_xml_read(const Source *source, const HpcXmlVisitor *visitor, void *data)
{
    HpcXmlWalk walk = {
        .parser = XML_ParserCreate(NULL), .source = source, .visitor = visitor, .data = data};
    XML_SetUserData(walk.parser, &walk);
    XML_SetElementHandler(walk.parser, on_start, on_end);
    g_autofree char *chunk = g_malloc(CHUNK_SIZE + 1);
    chunk[source_read(source, chunk, CHUNK_SIZE, 0)] = '\0';
    /* XML allows no blank line before its declaration, but editors leave them. */
    walk.skipped = (int64_t)strspn(chunk, "\xef\xbb\xbf \t\r\n");
    bool valid = true;
    size_t count = 1;
    for (uint64_t at = (uint64_t)walk.skipped; valid && count > 0; at += count) {
        count = source_read(source, chunk, CHUNK_SIZE, at);
        valid = XML_Parse(walk.parser, chunk, (int)count, count == 0) == XML_STATUS_OK;
    }
    Location location = input_location(source->input, walk_position(&walk));
    if (!valid)
        diag_add(source->diag, DIAG_DAMAGE, &location,
                 "the XML is cut short or corrupt (%s); the names after this are lost",
                 XML_ErrorString(XML_GetErrorCode(walk.parser)));
    XML_ParserFree(walk.parser);
    return valid;
}
#else
bool hpc_xml_read(const Source *source, const HpcXmlVisitor *visitor G_GNUC_UNUSED,
                  void *data G_GNUC_UNUSED)
{
    diag_fail(source->diag, T2P_ERROR_FAILED,
              "%s: this build cannot read the XML of HPCToolkit; build trace2paje with expat",
              source->input->path);
    return false;
}
#endif
