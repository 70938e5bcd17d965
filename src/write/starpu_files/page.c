/* trace.html: how busy each worker was and, for a modular scheduler, a player that steps through
 * the moves of tasks between its components. The entries are rows of a JSON array, which the script
 * at the end of the page reads. */
#include "write/starpu_files/format.h"

enum { ESCAPE_MAX = 6 }; /* bytes for one */

static const char header[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\"><meta charset=\"utf-8\"><title>StarPU run</title>\n"
    "<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em; color: #222 }\n"
    "td, th { padding: .2em .8em; text-align: right } td:first-child { text-align: left }\n"
    "meter { width: 12em } input { width: 60%; vertical-align: middle }\n"
    ".tree { display: flex; flex-direction: column; margin: 2px; flex: 1 }\n"
    ".children { display: flex }\n"
    ".box { border: 1px solid #888; border-radius: 4px; padding: .4em; text-align: center }\n"
    ".from { background: #ffe8cc } .to { background: #b2f2bb }\n"
    "</style>\n"
    "<h1>StarPU run</h1>\n"
    "<script type=\"application/json\" id=\"data\">[\n";

static const char footer[] =
    "null]</script>\n"
    "<script>\n"
    "const [WORKER, COMPONENT, CONNECTION, MOVE] = [0, 1, 2, 3];\n"
    "function add(parent, tag, properties) {\n"
    "  return parent.appendChild(Object.assign(document.createElement(tag), properties));\n"
    "}\n"
    "function showWorkers(workers) {\n"
    "  const table = add(document.body, 'table'), head = add(table, 'tr');\n"
    "  for (const textContent of ['Worker', 'Tasks', 'In tasks (ms)', 'Share of the run'])\n"
    "    add(head, 'th', {textContent});\n"
    "  for (const [name, tasks, busy, length] of workers) {\n"
    "    const row = add(table, 'tr'), value = busy / length;\n"
    "    for (const textContent of [name, tasks, (busy / 1e6).toFixed(3)])\n"
    "      add(row, 'td', {textContent});\n"
    "    add(add(row, 'td', {textContent: (100 * value).toFixed(1) + '% '}), 'meter', {value});\n"
    "  }\n"
    "}\n"
    "function showScheduler(components, connections, moves) {\n"
    "  const bar = add(document.body, 'p'), nodes = new Map();\n"
    "  const slider = add(bar, 'input', {type: 'range', min: 0, max: moves.length, value: 0});\n"
    "  const caption = add(bar, 'span'), top = add(document.body, 'div', {className: "
    "'children'});\n"
    "  for (const [name, id] of components) {\n"
    "    const tree = add(top, 'div', {className: 'tree'}), box = add(tree, 'div');\n"
    "    nodes.set(id, {name, tree, box, tasks: 0, below: add(tree, 'div', {className: "
    "'children'})});\n"
    "  }\n"
    "  for (const [, parent, child] of connections) {\n"
    "    const above = nodes.get(parent), node = nodes.get(child);\n"
    "    if (above && node && node.tree.parentNode === top && !node.tree.contains(above.tree))\n"
    "      above.below.appendChild(node.tree);\n"
    "  }\n"
    "  let step = 0;\n"
    "  function apply([, from, to], sign) {\n"
    "    if (nodes.has(from)) nodes.get(from).tasks -= sign;\n"
    "    if (nodes.has(to)) nodes.get(to).tasks += sign;\n"
    "  }\n"
    "  slider.oninput = () => {\n"
    "    while (step < slider.valueAsNumber) apply(moves[step++], 1);\n"
    "    while (step > slider.valueAsNumber) apply(moves[--step], -1);\n"
    "    const [, from, to, time] = moves[step - 1] || [];\n"
    "    caption.textContent = ` move ${step} of ${moves.length}` +\n"
    "      (step ? `, at ${(time / 1e6).toFixed(6)} ms` : '');\n"
    "    for (const [id, node] of nodes) {\n"
    "      node.box.textContent = `${node.name}: ${Math.max(node.tasks, 0)}`;\n"
    "      node.box.className = 'box' + (id === from ? ' from' : id === to ? ' to' : '');\n"
    "    }\n"
    "  };\n"
    "  slider.oninput();\n"
    "}\n"
    "const ranks = new Map();\n"
    "for (const [kind, rank, ...rest] of JSON.parse(data.textContent).slice(0, -1)) {\n"
    "  if (!ranks.has(rank)) ranks.set(rank, [[], [], [], []]);\n"
    "  ranks.get(rank)[kind].push(rest);\n"
    "}\n"
    "for (const [rank, rows] of ranks) {\n"
    "  if (rank >= 0) add(document.body, 'h2', {textContent: 'Rank ' + rank});\n"
    "  showWorkers(rows[WORKER]);\n"
    "  if (!rows[MOVE].length) continue;\n"
    "  add(document.body, 'h3', {textContent: 'Tasks in each component of the scheduler'});\n"
    "  showScheduler(rows[COMPONENT], rows[CONNECTION], rows[MOVE]);\n"
    "}\n"
    "</script></html>\n";

/* Without a `<`, no name can end the script element. */
static char *put_json_string(char *p, const Text *text)
{
    p = put_char(p, '"');
    for (const char *c = text ? text->bytes : ""; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '<')
            p = put_hex(put_string(p, "\\u"), (unsigned char)*c, 4);
        else
            p = put_char(p, *c);
    }
    return put_char(p, '"');
}

static void format_page(const void *context, const void *entries, size_t count, GString *out)
{
    const StarpuSideContext *side = context;
    for (const StarpuPageEntry *entry = entries; count-- > 0; entry++) {
        char *p = text_reserve(out, ENTRY_ROOM + ESCAPE_MAX * text_length(entry->name));
        p = put_char(put_unsigned(put_char(p, '['), entry->kind), ',');
        p = put_json_string(put_char(put_signed(p, side->rank), ','), entry->name);
        for (size_t i = 0; i < G_N_ELEMENTS(entry->numbers); i++)
            p = put_signed(put_char(p, ','), entry->numbers[i]);
        text_commit(out, put_string(p, "],\n"));
    }
}

const StarpuSideFormat page_format = {.header = header,
                                      .footer = footer,
                                      .format = format_page,
                                      .entry_size = sizeof(StarpuPageEntry)};
