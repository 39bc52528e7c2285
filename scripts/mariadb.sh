# shellcheck shell=bash
# A throwaway MariaDB that lives as long as the script that sources this file.
# BELFRY_TEST_MYSQLD=/path/to/mysqld puts MySQL in its place.

# start_mariadb sets mariadb_address once the server accepts connections.
start_mariadb() {
	local port flags install server=${BELFRY_TEST_MYSQLD:-mariadbd}
	mariadb_dir=$(mktemp -d)
	at_exit stop_mariadb
	flags=(--no-defaults "--datadir=$mariadb_dir/data" "--tmpdir=$mariadb_dir")
	((EUID != 0)) || flags+=(--user=root)

	if [[ -n ${BELFRY_TEST_MYSQLD:-} ]]; then
		# The X plugin would listen on a fixed port of every interface.
		flags+=(--loose-mysqlx=OFF)
		install=("$server" "${flags[@]}" --initialize-insecure)
	else
		install=(mariadb-install-db "${flags[@]}" --auth-root-authentication-method=normal --skip-test-db)
	fi
	"${install[@]}" >"$mariadb_dir/log" 2>&1 || mariadb_failed

	# A port below the range that the system hands out to clients. If it is taken, try another.
	for _ in 1 2 3; do
		port=$((10000 + RANDOM % 10000))
		"$server" "${flags[@]}" --bind-address=127.0.0.1 "--port=$port" --socket=socket \
			--max-connections=1000 "$@" >"$mariadb_dir/log" 2>&1 &
		mariadb_pid=$!
		while kill -0 "$mariadb_pid" 2>/dev/null; do
			if grep -q 'ready for connections' "$mariadb_dir/log"; then
				# shellcheck disable=SC2034 # read by the caller
				mariadb_address=mysql://root@127.0.0.1:$port/
				return
			fi
			sleep 0.1
		done
		mariadb_pid=
	done
	mariadb_failed
}

stop_mariadb() {
	if [[ -n ${mariadb_pid:-} ]]; then
		{ kill -KILL "$mariadb_pid" && wait "$mariadb_pid"; } 2>/dev/null || true
	fi
	rm -rf "$mariadb_dir"
}

mariadb_failed() {
	cat "$mariadb_dir/log" >&2
	echo "The database server did not start. Its log is above." >&2
	exit 1
}
