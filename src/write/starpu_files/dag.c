/* dag.dot. StarVZ takes each line with an arrow for an edge, so a line holds one statement and no
 * name holds an arrow. */
#include "model/colour.h"
#include "write/starpu_files/format.h"

enum { ESCAPE_MAX = 5 }; /* bytes for one */

static char *put_label(char *p, const Text *text)
{
    for (size_t i = 0; i < text_length(text); i++) {
        const char *c = &text->bytes[i];
        if (*c == '&')
            p = put_string(p, "&amp;");
        else if (*c == '>' && i > 0 && c[-1] == '-')
            p = put_string(p, "&gt;");
        else if (*c == '"' || *c == '\\')
            p = put_char(put_char(p, '\\'), *c);
        else
            p = put_char(p, *c);
    }
    return p;
}

/* With its colons escaped, a file's name cannot turn into a URL with a scheme. */
static char *put_path(char *p, const Text *text)
{
    for (size_t i = 0; i < text_length(text); i++) {
        const char *c = &text->bytes[i];
        if (g_ascii_isalnum(*c) || *c == '.' || *c == '_' || *c == '-' || *c == '/')
            p = put_char(p, *c);
        else
            p = put_hex(put_char(p, '%'), (unsigned char)*c, 2);
    }
    return p;
}

static char *put_task(char *p, const Text *prefix, uint64_t job)
{
    return put_char(put_unsigned(put_text(put_string(p, "\"task_"), prefix), job), '"');
}

static char *put_tag(char *p, const Text *prefix, uint64_t tag)
{
    return put_char(put_hex(put_text(put_string(p, "\"tag_"), prefix), tag, 1), '"');
}

static char *put_message(char *p, const StarpuDagEntry *entry)
{
    p = put_char(put_unsigned(put_string(p, "\"mpi_"), entry->tag), '_');
    return put_char(put_unsigned(p, entry->b), '"');
}

static char *put_arrow(char *p)
{
    return put_string(p, "->");
}

/* Ends a node's attributes. */
static char *put_colours(char *p, uint32_t colour)
{
    p = put_hex(put_string(p, "fillcolor=\"#"), colour, 6);
    return colour_is_dark(colour) ? put_string(p, "\", fontcolor=\"white\"]")
                                  : put_string(p, "\", fontcolor=\"black\"]");
}

static char *put_filled(char *p, const StarpuDagEntry *entry)
{
    p = put_label(put_string(p, " [ style=filled, label=\""), entry->text);
    return put_colours(put_string(p, "\", "), entry->colour);
}

/* `label` is NULL for a tag's edge. */
static char *put_edge_label(char *p, const StarpuSideContext *side, const Text *label)
{
    if (!side->options->label_deps)
        return p;
    p = put_string(p, " [label=\"");
    return put_string(label ? put_label(p, label) : put_string(p, "tag"), "\"]");
}

static char *put_recursive(char *p, const StarpuSideContext *side, const StarpuDagEntry *entry)
{
    const char *word = side->version == STARPU_MASTER ? "recursive_task" : "bubble";
    p = put_string(put_string(put_task(p, side->prefix, entry->a), " [ "), word);
    p = put_char(put_unsigned(put_string(p, "=\""), entry->colour), '"');
    if (entry->b) {
        p = put_string(put_string(put_string(p, ", "), word), "_parent=\"");
        p = put_char(put_unsigned(put_text(p, side->prefix), entry->b), '"');
    }
    return put_char(p, ']');
}

/* Two braces always, so that the entry that closes them need not know the sub-iteration. */
static char *put_iteration(char *p, const StarpuDagEntry *entry)
{
    p = put_string(put_unsigned(put_string(p, "subgraph cluster_iterations_"), entry->a), " {\n");
    if ((int64_t)entry->b == -1)
        return put_char(p, '{');
    p = put_unsigned(put_string(p, "subgraph cluster_iterations_"), entry->a);
    return put_string(put_unsigned(put_string(p, "_sub_"), entry->b), " {");
}

static char *put_worker(char *p, const Text *prefix, const StarpuDagEntry *entry)
{
    p = put_text(put_string(p, "subgraph cluster_workers { color=green; \"worker_"), prefix);
    p = put_text(put_string(put_unsigned(p, entry->a), "\" [ shape=box, style=filled, label=\""),
                 prefix);
    p = put_colours(put_string(put_label(p, entry->text), "\", "), entry->colour);
    return put_string(p, " }");
}

static char *put_statement(char *p, const StarpuSideContext *side, const StarpuDagEntry *entry)
{
    const Text *prefix = side->prefix;
    switch (entry->kind) {
    case DAG_OPEN:
        /* dot's usual ranking fails on labelled edges between nested clusters. */
        if (side->options->iter_clusters && entry->a == 0)
            p = put_string(p, "\tnewrank=true;\n");
        p = put_unsigned(put_text(put_string(p, "subgraph cluster_"), prefix), entry->a);
        return put_string(p, " {\n\tcolor=black;");
    case DAG_CLOSE:
        return put_char(p, '}');
    case DAG_ITERATION:
        return put_iteration(p, entry);
    case DAG_TASK:
        return put_filled(put_task(p, prefix, entry->a), entry);
    case DAG_TASK_IN_ITERATION:
        return put_string(put_filled(put_task(p, prefix, entry->a), entry), "\n}}");
    case DAG_PLACE:
        p = put_path(put_string(put_task(p, prefix, entry->a), " [ href=\""), entry->text);
        return put_string(put_signed(put_char(p, '#'), (int64_t)entry->b), "\" ]");
    case DAG_DEPENDENCY:
        p = put_task(put_arrow(put_task(p, prefix, entry->a)), prefix, entry->b);
        return put_edge_label(p, side, entry->text);
    case DAG_END_DEPENDENCY:
        p = put_text(put_string(put_task(p, prefix, entry->a), " [ end_dep=\""), prefix);
        return put_string(put_unsigned(p, entry->b), "\"]");
    case DAG_RECURSIVE:
        return put_recursive(p, side, entry);
    case DAG_TAG:
        p = put_task(put_arrow(put_tag(p, prefix, entry->a)), prefix, entry->b);
        p = put_string(put_tag(put_arrow(p), prefix, entry->a), " [style=dashed]");
        return put_edge_label(p, side, NULL);
    case DAG_TAG_DEPENDENCY:
        p = put_tag(put_arrow(put_tag(p, prefix, entry->a)), prefix, entry->b);
        return put_edge_label(p, side, NULL);
    case DAG_TAG_DONE:
        return put_colours(put_string(put_tag(p, prefix, entry->a), " [ style=filled, "),
                           entry->colour);
    case DAG_WORKER:
        return put_worker(p, prefix, entry);
    case DAG_BEFORE_MESSAGE:
        return put_message(put_arrow(put_task(p, entry->text, entry->a)), entry);
    case DAG_AFTER_MESSAGE:
        return put_task(put_arrow(put_message(p, entry)), entry->text, entry->a);
    }
    return p;
}

static void format_dag(const void *context, const void *entries, size_t count, GString *out)
{
    for (const StarpuDagEntry *entry = entries; count-- > 0; entry++) {
        char *p = text_reserve(out, ENTRY_ROOM + ESCAPE_MAX * text_length(entry->text));
        if (entry->kind >= DAG_TASK)
            p = put_string(p, "\t ");
        text_commit(out, put_char(put_statement(p, context, entry), '\n'));
    }
}

const StarpuSideFormat dag_format = {.header = "digraph G {\n\tcolor=white\n\trankdir=LR;\n",
                                     .footer = "}\n",
                                     .format = format_dag,
                                     .entry_size = sizeof(StarpuDagEntry)};
