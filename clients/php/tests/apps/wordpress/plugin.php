<?php

declare(strict_types=1);

// A plugin with WP-Cron events, which notes what happens in the table shop_trace.

$trace = fn (string $name, string $event) => $GLOBALS['wpdb']->insert('shop_trace', compact('name', 'event'));

// WordPress's own events would look for updates and send mail.
add_filter('pre_http_request', fn () => new WP_Error('offline', 'The tests make no requests.'));
add_filter('pre_wp_mail', '__return_true');

if (wp_doing_cron()) {
    $trace('boot', 'worker');
}
add_action('shop_remind', function (string $text, object $order) use ($trace): void {
    $trace('shop_remind', implode(', ', [$text, $order::class, get_option('blogname')]));
}, accepted_args: 2);
add_action('shop_hourly', fn () => $trace('shop_hourly', 'ran'));
add_action('shop_broken', fn () => throw new DomainException('no such order'));
