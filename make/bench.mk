# make bench [CASES="storage house"] [ROUNDS=3] [TABLE=buildings [FROM='dbname=gis'] [GEOM=geom]] [RULES=house.pg3d]
.PHONY: bench
bench: all $(if $(filter sun,$(or $(CASES),sun)),build/embree) \
	$(if $(filter booleans,$(or $(CASES),booleans)),test/bench/peers/node_modules/.package-lock.json)
	@ROUNDS='$(ROUNDS)' TABLE='$(TABLE)' FROM='$(FROM)' GEOM='$(GEOM)' RULES='$(RULES)' PG_CONFIG='$(PG_CONFIG)' \
		test/bench/run $(CASES)

test/bench/peers/node_modules/.package-lock.json: test/bench/peers/package-lock.json
	cd test/bench/peers && npm ci --ignore-scripts --loglevel=error

build/embree: test/bench/peers/embree.c test/render/scene.c | build/core.a
	@make/packages $(RENDER_PACKAGES)
	$(CC) $(CORE_CFLAGS) -Wall -O2 $(LDFLAGS) -o $@ $^ build/core.a $(CORE_LIBS) -lembree3 -lstb
