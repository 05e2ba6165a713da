/* The bundled page, inside the program. Without it each file is empty. */
    .macro embed symbol, file
    .global \symbol
\symbol:
#ifdef WITH_PAGE
    .incbin "\file"
#endif
    .byte 0
    .endm

    .section .rodata
    embed studio_html, index.html
    embed studio_script, main.js
    embed tiles_script, tiles.js
    embed studio_style, style.css
    embed studio_licenses, LICENSES
    .section .note.GNU-stack, "", %progbits
