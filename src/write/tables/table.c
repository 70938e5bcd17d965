#include "write/tables/table.h"

#include "util/units.h"

enum {
    PIECE_SIZE = 256 << 10,
    WIDTH_MAX = 60 /* a longer cell shifts the rest of its line instead of widening the column */
};

bool table_open(TextTable *table, Outputs *outputs, const char *path, const Signature *signature)
{
    *table = (TextTable){.output = outputs_open(outputs, path, signature),
                         .readable = strcmp(path, "-") == 0 && outputs_reach_screen(outputs),
                         .text = g_string_new(NULL)};
    return table->output != NULL;
}

void table_close(TextTable *table)
{
    g_string_free(table->text, TRUE);
}

static void table_flush(TextTable *table, GString *text)
{
    output_append(table->output, text);
    g_string_truncate(text, 0);
}

static void table_end_cell(TextTable *table, char *end)
{
    table->next = table->next + 1 < table->count ? table->next + 1 : 0;
    text_commit(table->text, put_char(end, table->next ? '\t' : '\n'));
    if (!table->readable && table->text->len >= PIECE_SIZE)
        table_flush(table, table->text);
}

void table_text(TextTable *table, const char *clean)
{
    table_end_cell(table, put_string(text_reserve(table->text, strlen(clean)), clean));
}

void table_number(TextTable *table, int64_t number, unsigned decimals)
{
    table_end_cell(table, put_fixed(text_reserve(table->text, NUMBER_ROOM), number, decimals));
}

static char *put_sum(char *p, TableSum sum)
{
    if (sum < 0x1p63L)
        return put_signed(p, (int64_t)sum);
    return p + g_snprintf(p, TEXT_SLACK, "%.0Lf", sum);
}

void table_time(TextTable *table, TableSum time)
{
    char *p = text_reserve(table->text, NUMBER_ROOM);
    table_end_cell(table, table->readable ? put_duration(p, (double)time) : put_sum(p, time));
}

void table_share(TextTable *table, TableSum part, TableSum whole)
{
    int64_t tenths = whole > 0 ? (int64_t)(1000 * part / whole + 0.5L) : 0;
    char *p = put_fixed(text_reserve(table->text, NUMBER_ROOM), tenths, 1);
    table_end_cell(table, table->readable ? put_char(p, '%') : p);
}

void table_begin(TextTable *table, const TableColumn *columns, size_t count)
{
    static const char *const units[] = {"", "", [COLUMN_TIME] = "_ns", [COLUMN_SHARE] = "_percent"};
    if (table->columns)
        table_flush(table, g_string_append_c(table->text, '\n'));
    table->columns = columns;
    table->count = count;
    for (const TableColumn *column = columns; column < columns + count && column->heading;
         column++) {
        g_string_append(table->text, column->heading);
        table_text(table, table->readable ? "" : units[column->kind]);
    }
}

/* Advances `*at` past a cell and its separator. Returns the cell's width in terminal columns. */
static size_t skip_cell(const char **at)
{
    size_t width = 0;
    for (; **at != '\t' && **at != '\n'; *at = g_utf8_next_char(*at)) {
        gunichar c = g_utf8_get_char(*at);
        width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    ++*at;
    return width;
}

static void table_align(TextTable *table)
{
    g_autofree size_t *widths = g_new0(size_t, table->count);
    size_t i = 0;
    for (const char *at = table->text->str; *at; i = (i + 1) % table->count) {
        size_t width = skip_cell(&at);
        widths[i] = MAX(widths[i], width <= WIDTH_MAX ? width : 0);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = table->text->str; *at; i = (i + 1) % table->count) {
        const char *cell = at;
        size_t width = skip_cell(&at);
        int gap = (int)(widths[i] - MIN(width, widths[i]));
        bool left = table->columns[i].kind == COLUMN_TEXT;
        g_string_append_printf(out, "%*s%.*s%*s", left ? 0 : gap, "", (int)(at - 1 - cell), cell,
                               (left ? gap : 0) + 2, "");
        if (at[-1] != '\n')
            continue;
        while (out->len > 0 && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
    g_string_assign(table->text, out->str);
}

void table_end(TextTable *table)
{
    if (table->readable)
        table_align(table);
    table_flush(table, table->text);
}
