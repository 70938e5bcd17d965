#include "read/ftrace/printk.h"

typedef struct {
    const DatFile *file;
    const char *format;
    DatBytes arguments;
    size_t taken;
    char *next, *end;
} DatPrinter;

typedef struct {
    bool left, zeros, prefixed;
    size_t width, precision, size;
} DatPrintkSpec;

static void emit(DatPrinter *printer, const char *bytes, size_t length)
{
    printer->next =
        put_bytes(printer->next, bytes, MIN(length, (size_t)(printer->end - printer->next)));
}

static void emit_padded(DatPrinter *printer, const DatPrintkSpec *spec, const char *bytes,
                        size_t length)
{
    size_t padding = spec->width - MIN(length, spec->width);
    size_t signs = spec->zeros && length > 0 && *bytes == '-';
    size_t before = spec->left ? length : signs;
    emit(printer, bytes, before);
    padding = MIN(padding, (size_t)(printer->end - printer->next));
    memset(printer->next, spec->zeros && !spec->left ? '0' : ' ', padding);
    printer->next += padding;
    emit(printer, bytes + before, length - before);
}

/* A number is aligned to its size, but to no more than 4 bytes. */
static uint64_t take_number(DatPrinter *printer, size_t size)
{
    size_t alignment = MIN(size, 4);
    size_t start = (printer->taken + alignment - 1) / alignment * alignment;
    printer->taken = MIN(start + size, printer->arguments.size);
    if (start + size > printer->arguments.size)
        return 0;
    return load_unsigned(printer->arguments.bytes + start, size, printer->arguments.swapped);
}

static void print_string(DatPrinter *printer, const DatPrintkSpec *spec)
{
    const char *string = (const char *)printer->arguments.bytes + printer->taken;
    size_t length = strnlen(string, printer->arguments.size - printer->taken);
    printer->taken = MIN(printer->taken + length + 1, printer->arguments.size);
    emit_padded(printer, spec, string, MIN(length, spec->precision));
}

static void print_number(DatPrinter *printer, const DatPrintkSpec *spec, uint64_t number,
                         char letter)
{
    char digits[NUMBER_ROOM + TEXT_SLACK];
    char *p = digits;
    uint64_t sign = (uint64_t)1 << (8 * spec->size - 1);
    if (letter == 'd' || letter == 'i') {
        p = put_signed(p, (int64_t)((number ^ sign) - sign));
    } else if (letter == 'u') {
        p = put_unsigned(p, number);
    } else if (letter == 'o') {
        for (unsigned left = (g_bit_storage(number) + 2) / 3; left-- > 0;)
            p = put_char(p, (char)('0' + (number >> 3 * left & 7)));
    } else {
        if (spec->prefixed)
            emit(printer, "0x", 2);
        p = put_hex(p, number, 1);
        for (char *digit = digits; letter == 'X' && digit < p; digit++)
            *digit = g_ascii_toupper(*digit);
    }
    emit_padded(printer, spec, digits, (size_t)(p - digits));
}

/* Letters after %p choose how to show the pointer. For most, the kernel has stored the result. */
static void print_pointer(DatPrinter *printer, DatPrintkSpec *spec)
{
    char style = *printer->format;
    while (g_ascii_isalnum(*printer->format))
        printer->format++;
    if (g_ascii_isalnum(style) && !strchr("SsFfxKe", style)) {
        print_string(printer, spec);
        return;
    }
    uint64_t address = take_number(printer, printer->file->formats.long_size);
    const char *symbol = g_ascii_isalpha(style) && strchr("SsFf", style)
                             ? dat_symbol(&printer->file->names[DAT_SYMBOLS], address)
                             : NULL;
    spec->prefixed = true;
    if (symbol)
        emit_padded(printer, spec, symbol, strlen(symbol));
    else
        print_number(printer, spec, address, 'x');
}

static size_t parse_count(DatPrinter *printer)
{
    if (*printer->format == '*') {
        printer->format++;
        return (size_t)take_number(printer, 4) % DAT_PRINTK_ROOM;
    }
    size_t count = 0;
    while (g_ascii_isdigit(*printer->format))
        count = (10 * count + (size_t)(*printer->format++ - '0')) % DAT_PRINTK_ROOM;
    return count;
}

static DatPrintkSpec parse_spec(DatPrinter *printer)
{
    DatPrintkSpec spec = {.precision = SIZE_MAX, .size = 4};
    for (; *printer->format && strchr("-+ #0", *printer->format); printer->format++) {
        spec.left |= *printer->format == '-';
        spec.zeros |= *printer->format == '0';
        spec.prefixed |= *printer->format == '#';
    }
    spec.width = parse_count(printer);
    if (*printer->format == '.') {
        printer->format++;
        spec.precision = parse_count(printer);
    }
    for (char c; (c = *printer->format) && strchr("hlLzZt", c); printer->format++) {
        bool doubled = printer->format[-1] == c;
        if (c == 'h')
            spec.size = doubled ? 1 : 2;
        else
            spec.size = doubled || c == 'L' ? 8 : printer->file->formats.long_size;
    }
    return spec;
}

size_t dat_printk(char text[DAT_PRINTK_ROOM], const DatFile *file, const char *format,
                  DatBytes arguments)
{
    DatPrinter printer = {.file = file,
                          .format = format,
                          .arguments = arguments,
                          .taken = 0,
                          .next = text,
                          .end = text + DAT_PRINTK_ROOM};
    for (;;) {
        size_t plain = strcspn(printer.format, "%");
        emit(&printer, printer.format, plain);
        if (!printer.format[plain])
            break;
        printer.format += plain + 1;
        DatPrintkSpec spec = parse_spec(&printer);
        char letter = *printer.format++;
        if (!letter)
            break;
        if (letter == 's')
            print_string(&printer, &spec);
        else if (letter == 'p')
            print_pointer(&printer, &spec);
        else if (letter == 'c')
            emit_padded(&printer, &spec, &(char){(char)take_number(&printer, 1)}, 1);
        else if (strchr("diuoxX", letter))
            print_number(&printer, &spec, take_number(&printer, spec.size), letter);
        else
            emit(&printer, &letter, 1);
    }
    return (size_t)(printer.next - text);
}
