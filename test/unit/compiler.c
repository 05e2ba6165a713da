/* The compiler without a server: what it accepts, where its messages point, and the kind of code it writes.
 */
#include "spine.h"

#include "compiler/emit/emit.h"

static const char house[] =
    "storey := 3;\n"
    "floors(h float) := h / @storey;\n"
    "Lot --> h := double(record(%s), 'height') extrude(h)\n"
    "    { hasTag(%p, 'Lot.Side') %each : Wall(0), top(normal(%p)) : Roof, %rest : NIL };\n"
    "Wall(level integer) --> IF level < floors(9) THEN\n"
    "    PUSH sliceY([@storey, %f], ['Low', 'High'], area(%p) > 1) Floor POP Wall(level + 1)\n"
    "    ELSE STOC 30% A 70% B ENDSTOC ENDIF; // done\n";

static const char *code_of(const char *source)
{
    const Program *program = compile_rules("test", source, NULL);
    if (program->messages.count)
        fail_msg("line %d: %s", program->messages.items[0].at.line, program->messages.items[0].text);
    Bytes code = {0};
    Routines routines = emit_program(program);
    each_item (routine, routines)
        bytes_printf(&code, "%s(%s)\n%s\n", routine->name, routine->parameters, routine->body);
    return bytes_text(&code);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    Bytes out = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        bytes_printf(&out, "%.*s%s", (int)(at - text), text, new);
    bytes_puts(&out, text);
    return bytes_text(&out);
}

static void the_way_a_file_was_typed_changes_nothing(void **state)
{
    static const char *const changes[][2] = {{"\n", "\r\n"},
                                             {"\n", "\r"},
                                             {" ", "\t"},
                                             {" ", "\u00a0"},
                                             {"-->", "→"},
                                             {"ENDIF", "endif"},
                                             {"STOC", "Stoc"},
                                             {"hasTag", "hastag"},
                                             {"%each", "%EACH"},
                                             {"%rest", "%Rest"},
                                             {"30% A", "30%A"},
                                             {":= 3", ":= +3"},
                                             {"storey :=", "\ufeffstorey :="}};
    for (int i = 0; i < COUNT_OF(changes); i++)
        assert_string_equal(code_of(replaced(house, changes[i][0], changes[i][1])), code_of(house));
}

/* Anything else leaves PL/pgSQL's fast path. */
static void generated_code_has_only_simple_expressions(void **state)
{
    const char *code = code_of(house);
    assert_non_null(strstr(code, "extrude"));
    assert_null(strstr(code, "SELECT"));
    assert_null(strstr(code, "PERFORM"));
    assert_null(strstr(code, "EXCEPTION"));
}

static void each_mistake_is_placed_and_explained(void **state)
{
    static const struct {
        const char *source;
        int line, column;
        const char *words;
    } cases[] = {
        {"Lot --> extrud(3) A;", 1, 9, "did you mean extrude?"},
        {"height := 3;\nLot --> extrude(@heigth) A;", 2, 17, "did you mean @height?"},
        {"height := 3;\r\nLot --> extrude(height) A;", 2, 17, "did you mean @height?"},
        {"Edifício --> extrude('tall') A;", 1, 14, "does not take (text)"},
        {"\ufeffLot --> addTag(‘Top’) A;", 1, 16, "curly quote"},
        {"Lot --> addTag(\"Top\") A;", 1, 16, "single quotes"},
        {"Lot --> addTag('Top) A;", 1, 16, "no closing quote"},
        {"Lot -> A;", 1, 5, "is no arrow"},
        {"Lot --> IF true THEN A;", 1, 23, "ENDIF"},
        {"Lot --> IF true THEN A END IF;", 1, 24, "as one word"},
        {"Lot --> IF true THEN A ELSEIF true THEN B ENDIF;", 1, 24, "write ELSIF"},
        {"Lot --> IF 1 == 1 THEN A ENDIF;", 1, 14, "write = to compare"},
        {"Lot --> IF 1 < 2 < 3 THEN A ENDIF;", 1, 18, "with AND"},
        {"Lot --> IF true && true THEN A ENDIF;", 1, 17, "as words"},
        {"Lot --> extrude(2^2) A;", 1, 18, "pow(base"},
        {"Lot --> A; -- done", 1, 12, "starts with //"},
        {"Lot --> IF 1 THEN A ENDIF;", 1, 12, "true or false"},
        {"Lot --> STOC 30% A 30% B ENDSTOC;", 1, 9, "sum to 60%"},
        {"Lot --> POP A;", 1, 9, "no PUSH"},
        {"Lot --> Wall('a');\nWall(n integer) --> A;", 1, 9, "does not take (text)"},
        {"Lot --> Wall;\nWall(n integer) --> A;", 1, 9, "does not take ()"},
        {"Lot --> A;\nLot --> B;", 2, 1, "already defined on line 1"},
        {"Lot(n intger) --> A;", 1, 7, "did you mean integer?"},
        {"lot --> A;", 1, 1, "starts with a capital"},
        {"a := @a + 1;", 1, 6, "in terms of itself"},
        {"Lot --> A(area(%p));", 1, 16, "%p cannot be used"},
        {"Lot --> area(firstPolygon(%s)) A;", 1, 9, "not an operation"},
        {"Lot --> color('#12') A;", 1, 15, "no colour"},
        {"Lot --> loadSource('t') A;", 1, 9, "start of a layer"},
        {"import 'nothing';", 1, 8, "no rule set 'nothing'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Program *program = compile_rules("test", cases[i].source, NULL);
        if (program->errors == 0)
            fail_msg("%s\nis accepted", cases[i].source);
        each_item (message, program->messages)
            if (message == program->messages.items &&
                (message->at.line != cases[i].line || message->column != cases[i].column ||
                 !strstr(message->text, cases[i].words)))
                fail_msg("%s\n%d:%d: %s", cases[i].source, message->at.line, message->column, message->text);
    }
}

static void one_run_reports_every_rule_that_is_wrong(void **state)
{
    const Program *program =
        compile_rules("test", "A --> extrude(;\nB --> nothing() X;\nC --> D;\nE --> );", NULL);
    assert_int_equal(program->errors, 3);
    assert_int_equal(program->messages.items[0].at.line, 1);
    assert_int_equal(program->messages.items[1].at.line, 2);
    assert_int_equal(program->messages.items[2].at.line, 4);
    assert_string_equal(message_excerpt(&program->messages.items[1]), "B --> nothing() X;\n      ^");
}

static void a_file_cut_short_anywhere_gets_an_answer(void **state)
{
    for (size_t length = 0; house[length]; length++) {
        const char *source = text_copy(house, length), *last = strrchr(source, ';');
        const Program *program = compile_rules("test", source, NULL);
        each_item (message, program->messages)
            assert_non_null(strchr(message_excerpt(message), '^'));
        const char *rest = last ? last + 1 : source;
        if (!strstr(rest, "//") && rest[strspn(rest, " \n")])
            assert_true(program->errors > 0);
    }
}

static void deep_nesting_is_refused(void **state)
{
    static const char *const forms[][3] = {
        {"a := ", "(", ")"}, {"a := ", "-", ""}, {"a := ", "1 + ", ""}, {"a := ", "[", "]"}};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        Bytes source = {0};
        bytes_puts(&source, forms[i][0]);
        for (int level = 0; level <= 200000; level++)
            bytes_puts(&source, level < 100000 ? forms[i][1] : level == 100000 ? "1" : forms[i][2]);
        bytes_puts(&source, ";");
        const Program *program = compile_rules("test", bytes_text(&source), NULL);
        assert_true(program->errors > 0);
        assert_non_null(strstr(program->messages.items[0].text, "limit"));
    }
}

static void import_base(const Surroundings *self, RuleFile *file)
{
    file->text = "size := 1; Lot --> extrude(@size) Block; Block --> Plain;";
}

static void local_definitions_override_imported_ones(void **state)
{
    const Program *program =
        compile_rules("test", "import 'base'; Block --> Fancy;", &(Surroundings){.import = import_base});
    assert_int_equal(program->errors, 0);
    assert_int_equal(program->rules.count, 2);
    assert_string_equal(program->start->name, "Lot");
    assert_string_equal(((const Definition *)dictionary_get(&program->symbols, "Block"))->makes.items[0],
                        "Fancy");
}

static void function_names_fit_and_differ(void **state)
{
    const char *stem = "Abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz";
    const char *source = text_printf(
        "%s1 --> X; %s2 --> X; Wall --> X; WALL --> X; Wall(n integer) --> X; 墙 --> X; 门 --> X;", stem,
        stem);
    Dictionary seen = {0};
    Routines routines = emit_program(compile_rules(stem, source, NULL));
    each_item (routine, routines) {
        assert_true(strlen(routine->name) <= 63);
        dictionary_set(&seen, routine->name, routine);
    }
    assert_true(routines.count >= 7);
    assert_int_equal(seen.count, routines.count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_way_a_file_was_typed_changes_nothing),
        ARENA_TEST(generated_code_has_only_simple_expressions),
        ARENA_TEST(each_mistake_is_placed_and_explained),
        ARENA_TEST(one_run_reports_every_rule_that_is_wrong),
        ARENA_TEST(a_file_cut_short_anywhere_gets_an_answer),
        ARENA_TEST(deep_nesting_is_refused),
        ARENA_TEST(local_definitions_override_imported_ones),
        ARENA_TEST(function_names_fit_and_differ),
    };
    return cmocka_run_group_tests_name("compiler", tests, NULL, NULL);
}
