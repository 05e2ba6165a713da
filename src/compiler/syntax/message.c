/* Errors and warnings that point into the user's text. */
#include <ctype.h>

#include "compiler/syntax/program.h"
#include "base/bytes.h"

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

static const char *line_start(Place at)
{
    const char *text = at.file->text, *start = text + at.offset;
    while (start > text && start[-1] != '\n' && start[-1] != '\r')
        start--;
    return start == text && at.offset >= 3 && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : start;
}

int place_column(const Program *program, Place at)
{
    int column = 1;
    for (const char *c = line_start(at); c < at.file->text + at.offset; c++)
        column += program->other_encoding || starts_character(*c);
    return column;
}

static bool comes_after(Place a, Place b)
{
    return a.file == b.file ? a.offset > b.offset : a.file->depth > b.file->depth;
}

static void add_message(Program *program, Place at, bool error, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

static void add_message(Program *program, Place at, bool error, const char *format, va_list arguments)
{
    each_item (earlier, program->messages) /* @t_name in a texture's place is met twice */
        if (!error && earlier->at.file == at.file && earlier->at.offset == at.offset)
            return;
    program->errors += error;
    if ((error ? program->errors - 1 : program->messages.count) >= MAX_MESSAGES)
        return;
    Bytes text = {0};
    if (at.file->depth > 0)
        bytes_printf(&text, "in import '%s': ", at.file->name);
    bytes_vprintf(&text, format, arguments);
    Message message = {at, place_column(program, at), error, bytes_text(&text)};

    seq_push(program->messages, message);
    Message *slot = program->messages.items + program->messages.count - 1;
    for (; slot > program->messages.items && comes_after(slot[-1].at, at); slot--)
        *slot = slot[-1];
    *slot = message;
}

void program_error(Program *program, Place at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_message(program, at, true, format, arguments);
    va_end(arguments);
}

void program_warning(Program *program, Place at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_message(program, at, false, format, arguments);
    va_end(arguments);
}

const char *message_excerpt(const Message *message)
{
    enum { MARGIN = 80 };
    const char *place = message->at.file->text + message->at.offset;
    const char *start = line_start(message->at), *end = place + strcspn(place, "\r\n");
    while (place - start > MARGIN || !starts_character(*start))
        start += start < place ? 1 : end - start;
    while (end > place && (end - place > MARGIN || !starts_character(*end)))
        end--;

    Bytes text = {0};
    bytes_printf(&text, "%.*s\n", end > start ? (int)(end - start) : 0, start);
    for (const char *c = start; c < place; c++)
        if (starts_character(*c))
            bytes_u8(&text, *c == '\t' ? '\t' : ' ');
    bytes_u8(&text, '^');
    return bytes_text(&text);
}

enum { LONGEST_COMPARED = 64 };

/* Edits, swaps included, ignoring case (Damerau, 1964). */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i && j) {
                int indel = cost[i - 1][j] < cost[i][j - 1] ? cost[i - 1][j] : cost[i][j - 1];
                best = cost[i - 1][j - 1] +
                       (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
                best = indel + 1 < best ? indel + 1 : best;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

const char *suggestion(const char *name, const Names *known)
{
    int length = (int)strlen(name);
    int best = length / 3 + 2 - (length < 3);
    const char *nearest = NULL;
    poll_host();
    each_item (candidate, *known) {
        int other = (int)strlen(*candidate);
        if (length > LONGEST_COMPARED || other > LONGEST_COMPARED || other - length >= best ||
            length - other >= best)
            continue;
        int distance = edit_distance(name, length, *candidate, other);
        if (distance < best)
            best = distance, nearest = *candidate;
    }
    return nearest ? text_printf("; did you mean %s?", nearest) : "";
}
