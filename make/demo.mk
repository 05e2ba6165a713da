# `make demo` writes town.glb: a made-up town or, with OSM=file.osm.pbf [DEM=file.tif] [LOD=n], a real place.
.PHONY: demo demo-build
export OSM DEM LOD

# `$(DEMO_SERVER) COMMAND`, after demo-build, runs the command against a throwaway server that holds the town.
DEMO_SERVER := test/tools/server -c fsync=off -c wal_level=minimal -c max_wal_senders=0 demo/generate

demo: demo-build
	@$(DEMO_SERVER) demo/save town.glb

# The build is a new make, which sees a PGXS that has only just been installed.
demo-build:
	@make/packages $(sort $(BUILD_PACKAGES)) $(if $(OSM),osm2pgsql) $(if $(DEM),postgis gdal-bin)
	@test -f pg3d.so || echo "Building pg3d"
	@$(MAKE) -s $(JOBS) all
