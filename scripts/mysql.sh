# shellcheck shell=bash
# The MySQL that the full tests and the soak run on. BELFRY_TEST_MYSQLD names another.

# need_mysql sets mysqld to the server's path, and fetches it if it has to.
# shellcheck disable=SC2154 # lib.sh sets cache
need_mysql() {
	local version=8.4
	local dir=$cache/mysql-$version
	mysqld=${BELFRY_TEST_MYSQLD:-$dir/bin/mysqld}
	if [[ ! -x $mysqld ]] && have micromamba; then
		echo "Installing MySQL $version into $dir"
		micromamba create -qy -p "$dir" -c conda-forge "mysql-server=$version"
	fi
	if [[ ! -x $mysqld ]]; then
		echo "This needs MySQL: set BELFRY_TEST_MYSQLD to its mysqld, or install micromamba to have it fetched." >&2
		exit 1
	fi
}
