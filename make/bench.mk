# make bench [CASES="storage house"] [ROUNDS=3] [TABLE=buildings [FROM='dbname=gis'] [GEOM=geom]] [RULES=house.pg3d]
.PHONY: bench
bench: all $(if $(filter booleans,$(or $(CASES),booleans)),test/bench/peers/node_modules/.package-lock.json)
	@ROUNDS='$(ROUNDS)' TABLE='$(TABLE)' FROM='$(FROM)' GEOM='$(GEOM)' RULES='$(RULES)' PG_CONFIG='$(PG_CONFIG)' \
		test/bench/run $(CASES)

test/bench/peers/node_modules/.package-lock.json: test/bench/peers/package-lock.json
	cd test/bench/peers && npm ci --ignore-scripts --loglevel=error
