# The ray tracer behind test/tools/render, which draws the manual's pictures.
RENDER_PACKAGES := libembree-dev libstb-dev libcglm-dev
LINT_PACKAGES += $(RENDER_PACKAGES)

build/render: $(wildcard test/render/*) | build/core.a
	@make/packages $(RENDER_PACKAGES)
	$(CC) $(CORE_CFLAGS) -Wall -O2 $(LDFLAGS) -o $@ $(filter %.c,$^) build/core.a $(CORE_LIBS) -lembree3 -lstb
