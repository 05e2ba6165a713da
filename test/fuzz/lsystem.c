/* L-systems, from their text to a plant. The first byte picks the settings. */
#include "harness/fuzz.h"

#include "modelling/plants/lsystem.h"

enum { LONGEST_WORD = 5000, MOST_SEGMENTS = 200 };

void fuzz(const char *data, size_t size)
{
    Reader in = {data, data + size, "input"};
    uint8_t style = reader_u8(&in);
    const char *word = lsystem_word(text_copy(in.at, size - 1), style & 3, style);
    if (strlen(word) > LONGEST_WORD)
        return;
    Figure figure =
        turtle_walk(word, &(Walk){(style >> 5) * 30, 1, 0.8, style & 4 ? 0.2 : 0, style, style & 8});
    if (figure.segments.count > MOST_SEGMENTS)
        return;
    Mesh mesh = {0};
    Face parent = face_new(&UP, 1);
    Plant plant = {10, 0.3, style >> 3 & 3, 0.5, plain_look.color, plain_look.color, style};
    plant_mesh(&mesh, &figure, &plant, UP, &parent, "R");
    each_face (face, &mesh)
        for (int i = 0; i < face->count; i++)
            REQUIRE(isfinite(vec3_length(face->points[i])));
}
