# shellcheck shell=bash
# A throwaway PostgreSQL that lives as long as the script that sources this file.

# need_postgres puts the server on PATH. Debian keeps it in a folder for each version.
need_postgres() {
	find_postgres || { apt_install postgresql && find_postgres; }
}

find_postgres() {
	PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	have initdb && have pg_ctl
}

# start_postgres NAME=VALUE... sets postgres_address once the server accepts connections.
start_postgres() {
	local port
	postgres_dir=$(mktemp -d)
	at_exit stop_postgres
	((EUID != 0)) || chown nobody "$postgres_dir"

	as_postgres initdb --pgdata=data --username=postgres --auth=trust --encoding=UTF8 --locale=C \
		>"$postgres_dir/log" 2>&1 || postgres_failed
	printf '%s\n' "listen_addresses='127.0.0.1'" "unix_socket_directories=''" "$@" >>"$postgres_dir/data/postgresql.conf"

	# A port below the range that the system hands out to clients. If it is taken, try another.
	for _ in 1 2 3; do
		port=$((20000 + RANDOM % 10000))
		if as_postgres pg_ctl start --pgdata=data --wait "--options=-p $port" >"$postgres_dir/log" 2>&1; then
			# shellcheck disable=SC2034 # read by the caller
			postgres_address="postgres://postgres@127.0.0.1:$port/postgres?sslmode=disable"
			return
		fi
	done
	postgres_failed
}

# PostgreSQL refuses to run as root.
as_postgres() (
	cd "$postgres_dir" || exit
	((EUID != 0)) || exec runuser -u nobody -- "$@"
	exec "$@"
)

stop_postgres() {
	as_postgres pg_ctl stop --pgdata=data --mode=immediate >/dev/null 2>&1 || true
	rm -rf "$postgres_dir"
}

postgres_failed() {
	cat "$postgres_dir/log" >&2
	echo "PostgreSQL did not start. Its log is above." >&2
	exit 1
}
