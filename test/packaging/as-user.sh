# shellcheck shell=bash
# What bare-debian has its user do.
cd || exit
[[ -d pg3d ]] || git clone -q file:///srv/pg3d.git
git -C pg3d fetch -q origin HEAD
git -C pg3d reset -q --hard FETCH_HEAD
cp pg3d/README.md pg3d/test/packaging/example .

# On Debian's own server programs, and so with the installed extension and command.
try_example() { PGPORT=$((20000 + $$ % 10000)) pg_virtualenv ./example README.md; }

for step in "$@"; do
    echo "== $step"
    case $step in
    demo | test)
        make -s -C pg3d "$step"
        ;;
    clone | archive)
        make -s -C pg3d deps dist
        folder=pg3d
        if [[ $step == archive ]]; then
            pg3d/make/packages unzip
            rm -rf unpacked && unzip -q pg3d/pg3d-*.zip -d unpacked
            folder=$(echo unpacked/*)
        fi
        make -s -C "$folder" -j"$(nproc)"
        [[ $step == archive ]] || make -s -C pg3d studio-page
        sudo make -s -C "$folder" install
        try_example
        sudo make -s -C "$folder" uninstall
        ;;
    package)
        make -s -C pg3d deb >deb.log 2>&1 || { tail -n 40 deb.log && exit 1; }
        sudo apt-get -qq install -y ./pg3d/*.deb >/dev/null
        try_example
        sudo apt-get -qq purge -y pg3d 'postgresql-*-pg3d' >/dev/null
        ;;
    *) echo "There is no step $step." >&2 && exit 2 ;;
    esac
done
