<?php

// phpcs:disable PSR1.Files.SideEffects -- WordPress wants its settings and its start in this one file.

declare(strict_types=1);

$database = parse_url(parse_ini_file(ABSPATH . '.env', scanner_mode: INI_SCANNER_RAW)['DATABASE_URL']);

define('DB_HOST', $database['host'] . ':' . ($database['port'] ?? 3306));
define('DB_NAME', substr($database['path'], 1));
define('DB_USER', rawurldecode($database['user']));
define('DB_PASSWORD', rawurldecode($database['pass'] ?? ''));
define('DB_CHARSET', 'utf8mb4');
define('WP_SITEURL', 'http://blog.invalid');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';

require_once ABSPATH . 'wp-settings.php';
