/* The statements of a routine. Each costs PL/pgSQL more than most built-ins do, so steps in a row share one.
 */
#include "compiler/emit/emitter.h"

static const char *indent_of(const Emitter *emitter, int more)
{
    return text_printf("%*s", 4 * ((emitter->indent < 20 ? emitter->indent : 20) + more), "");
}

static const char *sql_of_steps(const Emitter *emitter, const Names *steps)
{
    Bytes sql = {0};
    bytes_puts(&sql, "pg3d_core.steps(");
    each_item (step, *steps) {
        if (steps->count > 1 || strchr(*step, '\n'))
            bytes_printf(&sql, "%s\n%s", step == steps->items ? "" : ",", indent_of(emitter, 1));
        bytes_puts(&sql, *step);
    }
    bytes_u8(&sql, ')');
    return bytes_text(&sql);
}

static void write_steps(Emitter *emitter, const char *lead)
{
    bytes_printf(&emitter->body, "%s%s %s;\n", indent_of(emitter, 0), lead,
                 sql_of_steps(emitter, &emitter->steps));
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
    bytes_puts(&emitter->body, indent_of(emitter, 0));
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

Branch begin_branch(Emitter *emitter, const char *condition)
{
    Branch outer = {condition, emitter->body, emitter->steps};
    emitter->body = (Bytes){0}, emitter->steps = (Names){0};
    emitter->indent++;
    return outer;
}

Branch end_branch(Emitter *emitter, Branch outer)
{
    Branch branch = {outer.condition, emitter->body, emitter->steps};
    emitter->body = outer.body, emitter->steps = outer.steps;
    emitter->indent--;
    return branch;
}

static void put_case(Emitter *emitter, const Branch *branches, int count)
{
    Bytes sql = {0};
    emitter->indent++;
    for (const Branch *branch = branches; branch < branches + count; branch++)
        bytes_printf(&sql, "%s%s %s",
                     branch == branches ? "CASE " : text_printf("\n%s", indent_of(emitter, 0)),
                     branch->condition ? text_printf("WHEN %s THEN", branch->condition) : "ELSE",
                     branch->steps.count ? sql_of_steps(emitter, &branch->steps) : "0");
    emitter->indent--;
    put_step(emitter, "%s END", bytes_text(&sql));
}

void put_branches(Emitter *emitter, const Branch *branches, int count)
{
    bool only_steps = true;
    for (int i = 0; i < count; i++)
        only_steps &= branches[i].body.size == 0;
    if (only_steps) {
        put_case(emitter, branches, count);
        return;
    }
    for (const Branch *branch = branches; branch < branches + count; branch++) {
        if (branch->condition)
            put_line(emitter, "%s %s THEN", branch == branches ? "IF" : "ELSIF", branch->condition);
        else
            put_line(emitter, "ELSE");
        begin_block(emitter);
        if (branch->body.size)
            bytes_put(&emitter->body, branch->body.data, branch->body.size);
        emitter->steps = branch->steps;
        end_block(emitter);
    }
    put_line(emitter, "END IF;");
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
