/* Writes S.Ha.R.K. records to standard output.
 *
 *   shark-make                  from lines of "CYCLES TYPE [PAR1 [PAR2]]" on standard input
 *   shark-make FILE COUNT       COUNT records: those of FILE, over and over with the clock running
 *                               on. Only the first round creates and ends tasks. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 16, TASK_CREATE = 0x02, TASK_END = 0x42, PAUSE = 1000 };

static void put_record(uint64_t cycles, uint32_t head, uint32_t par2)
{
    uint32_t words[] = {GUINT32_TO_LE(head), GUINT32_TO_LE((uint32_t)(cycles >> 32)),
                        GUINT32_TO_LE((uint32_t)cycles), GUINT32_TO_LE(par2)};
    fwrite(words, sizeof words, 1, stdout);
}

static void from_text(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        uint64_t numbers[4];
        char *p = line;
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            numbers[i] = g_ascii_strtoull(p, &p, 0);
        put_record(numbers[0], (uint32_t)(numbers[1] | numbers[2] << 16), (uint32_t)numbers[3]);
    }
}

static uint32_t word(const char *record, size_t index)
{
    uint32_t value;
    memcpy(&value, record + index * sizeof value, sizeof value);
    return GUINT32_FROM_LE(value);
}

static uint64_t cycles(const char *record)
{
    return (uint64_t)word(record, 1) << 32 | word(record, 2);
}

static int repeat(const char *path, uint64_t count)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL) || size < SIZE)
        return EXIT_FAILURE;
    const char *last = bytes + size / SIZE * SIZE - SIZE;
    for (uint64_t shift = 0; count > 0; shift += cycles(last) - cycles(bytes) + PAUSE) {
        for (const char *record = bytes; record <= last && count > 0; record += SIZE) {
            if (shift > 0 && (*record == TASK_CREATE || *record == TASK_END))
                continue;
            put_record(cycles(record) + shift, word(record, 0), word(record, 3));
            count--;
        }
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return repeat(argv[1], g_ascii_strtoull(argv[2], NULL, 0));
    from_text();
    return EXIT_SUCCESS;
}
