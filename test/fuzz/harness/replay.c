/* Runs a fuzz target on the named files, without libFuzzer. */
#include "fuzz.h"

int main(int count, char **paths)
{
    static uint8_t buffer[1 << 20];
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file);
        size_t size = fread(buffer, 1, sizeof buffer, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        /* At the buffer's end, a sanitizer sees a read past the input. */
        LLVMFuzzerTestOneInput(memmove(buffer + sizeof buffer - size, buffer, size), size);
    }
    printf("%s: %d inputs replayed\n", paths[0], count - 1);
    return 0;
}
