<?php

declare(strict_types=1);

use Illuminate\Contracts\Console\Kernel;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Exceptions\Handler;

$_SERVER['APP_SERVICES_CACHE'] = getcwd() . '/services.php';
$_SERVER['APP_PACKAGES_CACHE'] = getcwd() . '/packages.php';
$_SERVER['APP_CONFIG_CACHE'] = getcwd() . '/config.php';
@mkdir('storage/framework', recursive: true);

$app = new Application(dirname(__DIR__));
$app->useEnvironmentPath(getcwd());
$app->useStoragePath(getcwd() . '/storage');
$app->singleton(Kernel::class, LaravelApp\Kernel::class);
$app->singleton(ExceptionHandler::class, Handler::class);

return $app;
