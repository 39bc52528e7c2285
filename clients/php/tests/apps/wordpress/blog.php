<?php

declare(strict_types=1);

// What the blog's visitors and editors do: php blog.php install|schedule|upcoming

// phpcs:disable PSR1.Files.SideEffects -- WordPress reads the constant while it loads.
define('WP_INSTALLING', $argv[1] === 'install');
require getcwd() . '/wp-load.php';

switch ($argv[1]) {
    case 'install':
        require ABSPATH . 'wp-admin/includes/upgrade.php';
        wp_install('Blog', 'admin', 'admin@example.com', false);
        break;
    case 'schedule':
        update_option('blogname', 'Renamed');
        wp_schedule_single_event(time() - 5, 'shop_broken');
        wp_schedule_single_event(time() - 5, 'shop_remind', ["100% of Žofie's order", new stdClass()]);
        wp_schedule_event(time() - 5, 'hourly', 'shop_hourly');

        // A post that was scheduled for a time that has now come.
        $post = wp_insert_post(['post_title' => 'News', 'post_date_gmt' => gmdate('Y-m-d H:i:s', time() - 5)]);
        $wpdb->update($wpdb->posts, ['post_status' => 'future'], ['ID' => $post]);
        wp_schedule_single_event(time() - 5, 'publish_future_post', [$post]);
        break;
    case 'upcoming':
        foreach (_get_cron_array() as $time => $hooks) {
            foreach (preg_grep('/^shop_/', array_keys($hooks)) as $hook) {
                printf("%s in %.0f hour\n", $hook, ($time - time()) / HOUR_IN_SECONDS);
            }
        }
        break;
}
