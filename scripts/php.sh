# shellcheck shell=bash
# Provides PHP and the frameworks that the package is tested on, all from Debian.

# need_php_extension NAME PACKAGE
need_php_extension() {
	php --ri "$1" &>/dev/null || { apt_install php-cli "$2" && php --ri "$1" &>/dev/null; }
}

has_php_libraries() {
	local library
	for library; do
		# shellcheck disable=SC2016 # PHP's variable
		php -r 'exit((int) !stream_resolve_include_path("$argv[1]/autoload.php"));' "$library" 2>/dev/null || return 1
	done
}

need_laravel() {
	has_php_libraries Illuminate || { apt_install php-laravel-framework && has_php_libraries Illuminate; }
}

need_symfony() {
	local libraries=(Symfony/Bundle/FrameworkBundle Symfony/Component/{Console,Messenger} Doctrine/{DBAL,Persistence})
	has_php_libraries "${libraries[@]}" || {
		apt_install php-symfony-{framework-bundle,console,messenger} php-doctrine-{dbal,persistence} &&
			has_php_libraries "${libraries[@]}"
	}
}

# need_wordpress exports BELFRY_TEST_WORDPRESS. It only unpacks the package, since installing it starts a web server.
need_wordpress() {
	local dir=$cache/wordpress
	[[ -z ${BELFRY_TEST_WORDPRESS:-} && ! -f /usr/share/wordpress/wp-load.php ]] || return 0
	if [[ ! -d $dir ]]; then
		have apt-get || return 1
		echo "Fetching WordPress into $dir"
		# This refreshes apt's lists, where it may, and brings the program that unpacks.
		apt_install dpkg || true
		rm -rf "$dir.part" && mkdir -p "$dir.part" &&
			(cd "$dir.part" && apt-get -qq download wordpress && dpkg-deb --extract wordpress_*.deb .) &&
			mv "$dir.part" "$dir" || return 1
	fi
	export BELFRY_TEST_WORDPRESS=$dir/usr/share/wordpress
}
