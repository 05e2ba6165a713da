# The pg3d command. It holds the studio's page if `make studio-page` has bundled that, or a release archive brings it.
BUILD_PACKAGES += libpq-dev libjansson-dev libmicrohttpd-dev zlib1g-dev
TEST_TARGETS += test-client
PREFIX ?= /usr/local
.PHONY: install-client uninstall-client test-client

CLIENT_CFLAGS = -DRELEASE='"$(RELEASE)"'
TIDY_CFLAGS += $(CLIENT_CFLAGS)
CLIENT_OBJECTS := $(patsubst src/%,build/%.o,$(basename $(wildcard src/client/*.[cS])))
BUNDLED_PAGE := $(firstword $(wildcard build/studio/index.html studio-page/index.html))
-include $(CLIENT_OBJECTS:.o=.d)

all: build/pg3d

build/client/%.o: src/client/%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CORE_CFLAGS) $(CLIENT_CFLAGS) -isystem $(includedir) -O2 -g -Wall -MMD -MP -c -o $@ $<

build/client/studio_page.o: src/client/studio_page.S $(BUNDLED_PAGE)
	@mkdir -p $(@D)
	CCACHE_DISABLE=1 $(CC) $(if $(BUNDLED_PAGE),-DWITH_PAGE -Xassembler -I$(dir $(BUNDLED_PAGE))) -c -o $@ $<

build/pg3d: $(CLIENT_OBJECTS)
	$(CC) $(LDFLAGS) -pthread -o $@ $^ -lpq -ljansson -lmicrohttpd -lz

install: install-client
install-client: build/pg3d
	install -D build/pg3d '$(DESTDIR)$(PREFIX)/bin/pg3d'

uninstall: uninstall-client
uninstall-client:
	rm -f '$(DESTDIR)$(PREFIX)/bin/pg3d'

test-client: all
	@$(TEST_SERVER) test/client/run
