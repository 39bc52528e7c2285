# shellcheck shell=bash
# Sourced by the scripts beside it, which all work from the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034 # read by the scripts that source this file
cache=${XDG_CACHE_HOME:-$HOME/.cache}/belfry

# Debian installs mariadbd where only root looks for programs.
PATH=$PATH:/usr/sbin

have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE... fails where there is no apt, or where it would take a password.
apt_install() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
	have apt-get || return 1
	if ((EUID != 0)); then
		sudo -n true 2>/dev/null || return 1
		apt=(sudo -n "${apt[@]}")
	fi
	echo "Installing $*"
	if [[ -z ${apt_updated:-} ]]; then
		"${apt[@]}" update || return 1
		apt_updated=1
	fi
	"${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# need PROGRAM PACKAGE... succeeds when the program is there, or is after installing the packages.
need() {
	have "$1" || { apt_install "${@:2}" && have "$1"; }
}

# at_exit FUNCTION calls it when the script ends, however it ends. The last one given is called first.
at_exit() {
	exit_functions="$1; ${exit_functions:-}"
	# shellcheck disable=SC2064 # the list is meant to be read now
	trap "$exit_functions" EXIT
}
