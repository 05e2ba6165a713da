/* The statements of a routine. Each costs PL/pgSQL more than most built-ins do, so steps in a row share one.
 */
#include "compiler/emit/emitter.h"

static void put_indent(Emitter *emitter, int more)
{
    bytes_printf(&emitter->body, "%*s", 4 * ((emitter->indent < 20 ? emitter->indent : 20) + more), "");
}

static void write_steps(Emitter *emitter, const char *lead)
{
    put_indent(emitter, 0);
    bytes_printf(&emitter->body, "%s pg3d_core.steps(", lead);
    each_item (step, emitter->steps) {
        if (emitter->steps.count > 1) {
            bytes_puts(&emitter->body, step == emitter->steps.items ? "\n" : ",\n");
            put_indent(emitter, 1);
        }
        bytes_puts(&emitter->body, *step);
    }
    bytes_puts(&emitter->body, ");\n");
    emitter->steps.count = 0;
}

static void end_steps(Emitter *emitter)
{
    if (emitter->steps.count)
        write_steps(emitter, text_printf("%s :=", declare(emitter, "made", KIND_INTEGER)));
}

void put_line(Emitter *emitter, const char *format, ...)
{
    end_steps(emitter);
    put_indent(emitter, 0);
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&emitter->body, format, arguments);
    va_end(arguments);
    bytes_u8(&emitter->body, '\n');
}

void put_step(Emitter *emitter, const char *format, ...)
{
    enum { MOST_AT_ONCE = 50 }; /* an SQL function takes at most 100 arguments */
    if (emitter->steps.count == MOST_AT_ONCE)
        end_steps(emitter);
    Bytes step = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&step, format, arguments);
    va_end(arguments);
    seq_push(emitter->steps, bytes_text(&step));
}

void put_return(Emitter *emitter)
{
    if (emitter->steps.count)
        write_steps(emitter, "RETURN");
    else
        put_line(emitter, "RETURN %s;", declare(emitter, "made", KIND_INTEGER));
}

const char *declare(Emitter *emitter, const char *name, Kind kind)
{
    if (!dictionary_get(&emitter->declared, name))
        bytes_printf(&emitter->declarations, "    %s %s;\n", name, kind_sql(kind));
    dictionary_set(&emitter->declared, name, emitter);
    return name;
}

void begin_block(Emitter *emitter)
{
    emitter->indent++;
}

void end_block(Emitter *emitter)
{
    end_steps(emitter);
    emitter->indent--;
}

void begin_loop(Emitter *emitter, const char *shape)
{
    put_line(emitter, "FOREACH %s IN ARRAY pg3d_core.polygons(%s) LOOP", declare(emitter, "p", KIND_POLYGON),
             shape);
    begin_block(emitter);
    emitter->in_loop = true;
}

void end_loop(Emitter *emitter)
{
    end_block(emitter);
    emitter->in_loop = false;
    put_line(emitter, "END LOOP;");
}
