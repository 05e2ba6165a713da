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
    embed studio_html, build/studio/index.html
    embed studio_script, build/studio/main.js
    embed studio_style, build/studio/style.css
    .section .note.GNU-stack, "", %progbits
