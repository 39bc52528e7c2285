<?php

declare(strict_types=1);

// Stands in for Composer's vendor/autoload.php, so that the tests run on Debian's packages alone.

spl_autoload_register(function (string $class): void {
    $folders = [
        'Belfry\\Tests\\' => __DIR__,
        'Belfry\\' => __DIR__ . '/../src',
        'LaravelApp\\' => __DIR__ . '/apps/laravel/app',
        'SymfonyApp\\' => __DIR__ . '/apps/symfony/src',
    ];
    foreach ($folders as $prefix => $folder) {
        $file = "$folder/" . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
        if (str_starts_with($class, $prefix) && is_file($file)) {
            require $file;
        }
    }
});
