#include "modelling/plants/lsystem.h"

#include "base/hash.h"

#define CHANCE_SLACK 0.011 /* so that 0.33 three times makes 1 */

enum { SYMBOLS = 128 };

typedef struct Production {
    double chance; /* NaN: what the others leave */
    Bytes successor;
} Production;

typedef struct Choices {
    SEQ(Production) productions;
    double total; /* of the chances that are given */
    bool has_rest;
} Choices;

typedef struct Scanner {
    const char *at, *line_start;
    int line;
} Scanner;

static _Noreturn void complain(const Scanner *in, const char *at, const char *what)
{
    int column = 1;
    for (const char *c = in->line_start; c < at; c++)
        column += (*c & 0xc0) != 0x80;
    refuse(FAULT_VALUE, "L-system, line %d, column %d: %s", in->line, column, what);
}

/* The next character that counts, or 0 at the line's end or a semicolon. */
static char peek(Scanner *in)
{
    for (;;) {
        in->at += strspn(in->at, " \t\r");
        if (strncmp(in->at, "\xc2\xa0", 2) != 0) /* a no-break space */
            break;
        in->at += 2;
    }
    if (*in->at == '#')
        in->at += strcspn(in->at, "\n");
    return (char)(*in->at == '\n' || *in->at == ';' ? 0 : *in->at);
}

static bool is_letter(char c)
{
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

/* The rest of the line. */
static Bytes read_word(Scanner *in)
{
    Bytes word = {0};
    SEQ(const char *) open = {0};
    for (char c; (c = peek(in)); in->at++) {
        if (c == '[')
            seq_push(open, in->at);
        else if (c == ']' && open.count-- == 0)
            complain(in, in->at, "this ] closes nothing");
        else if (c == '=')
            complain(in, in->at,
                     "unexpected =; the first line is the axiom, and each further one a production");
        else if (!is_letter(c) && !strchr("+-&^<>|$]", c))
            complain(in, in->at, "expected a letter or one of + - & ^ < > | [ ] $");
        bytes_u8(&word, c);
    }
    if (open.count)
        complain(in, open.items[open.count - 1], "this [ is never closed");
    return word;
}

static double read_chance(Scanner *in, const Choices *choices)
{
    in->at++;
    peek(in);
    const char *start = in->at;
    double chance = 0;
    in->at += strspn(in->at, "0123456789.");
    if (!text_to_number(text_copy(start, in->at - start), &chance) || chance > 1)
        complain(in, start, "expected a probability from 0 to 1");
    if (choices->total + chance > 1 + CHANCE_SLACK)
        complain(in, start, "this symbol's probabilities add up to more than 1");
    if (peek(in) != ')')
        complain(in, in->at, "expected )");
    in->at++;
    return chance;
}

static void read_production(Scanner *in, Choices *by_symbol)
{
    const char *symbol = in->at++;
    if (!is_letter(*symbol) && *symbol != '$' && *symbol != '|')
        complain(in, symbol, "a production begins with a letter");
    Choices *choices = &by_symbol[(int)*symbol];
    Production production = {.chance = peek(in) == '(' ? read_chance(in, choices) : NAN};
    if (peek(in) != '=')
        complain(in, in->at, "expected =");
    in->at++;
    if (!peek(in))
        complain(in, in->at, "expected symbols after =");
    production.successor = read_word(in);
    if (!isnan(production.chance))
        choices->total += production.chance;
    else if (choices->has_rest)
        complain(in, symbol, text_printf("%c has a production already; give each a probability", *symbol));
    else
        choices->has_rest = true;
    seq_push(choices->productions, production);
}

/* Returns the axiom. */
static Bytes read_source(const char *source, Choices *by_symbol)
{
    source += strncmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Scanner in = {source, source, 1};
    Bytes axiom = {0};
    for (;; in.at++) {
        if (peek(&in) && axiom.size)
            read_production(&in, by_symbol);
        else if (peek(&in))
            axiom = read_word(&in);
        if (!*in.at)
            break;
        if (*in.at == '\n')
            in.line_start = in.at + 1, in.line++;
    }
    if (!axiom.size)
        complain(&in, in.at, "expected an axiom");
    return axiom;
}

/* NULL if the symbol stays as it is. */
static const Bytes *choose(const Choices *choices, double draw)
{
    if (!choices->has_rest && choices->total >= 1 - CHANCE_SLACK)
        draw *= choices->total;
    const Bytes *rest = NULL;
    each_item (production, choices->productions) {
        if (isnan(production->chance))
            rest = &production->successor;
        else if ((draw -= production->chance) < 0)
            return &production->successor;
    }
    return rest;
}

const char *lsystem_word(const char *source, int iterations, uint64_t seed)
{
    if (iterations < 0 || iterations > MAX_LSYSTEM_ITERATIONS)
        refuse(FAULT_LIMIT, "iterations must be from 0 to %d, not %d", MAX_LSYSTEM_ITERATIONS, iterations);
    Choices *by_symbol = NEW_ZEROED(Choices, SYMBOLS);
    Bytes word = read_source(source, by_symbol), next = {0};
    for (int iteration = 0; iteration < iterations; iteration++) {
        uint64_t chance = mix(seed, iteration);
        for (size_t i = 0; i < word.size; i++) {
            const Choices *choices = &by_symbol[(int)word.data[i]];
            const Bytes *successor =
                choices->productions.count ? choose(choices, next_chance(&chance)) : NULL;
            bytes_put(&next, successor ? successor->data : word.data + i, successor ? successor->size : 1);
            if (next.size > MAX_LSYSTEM_SYMBOLS)
                refuse(FAULT_LIMIT, "in iteration %d the word passes the limit of %d symbols", iteration + 1,
                       MAX_LSYSTEM_SYMBOLS);
            if (i % 1024 == 0)
                poll_host();
        }
        Bytes spent = word;
        word = next;
        next = spent, next.size = 0;
    }
    return bytes_text(&word);
}
