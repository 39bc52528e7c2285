<?php

declare(strict_types=1);

// A Laravel application for the tests and the benchmarks. Its .env and all that it writes are in the working folder.

use Illuminate\Contracts\Console\Kernel;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Exceptions\Handler;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Output\ConsoleOutput;

require getenv('LARAVEL_AUTOLOAD') ?: 'Illuminate/autoload.php';
require __DIR__ . '/../../autoload.php';

$_SERVER['APP_SERVICES_CACHE'] = getcwd() . '/services.php';
$_SERVER['APP_PACKAGES_CACHE'] = getcwd() . '/packages.php';
$_SERVER['APP_CONFIG_CACHE'] = getcwd() . '/config.php';
@mkdir('storage/framework', recursive: true);

$app = new Application(__DIR__);
$app->useEnvironmentPath(getcwd());
$app->useStoragePath(getcwd() . '/storage');
$app->singleton(Kernel::class, LaravelApp\Kernel::class);
$app->singleton(ExceptionHandler::class, Handler::class);

$kernel = $app->make(Kernel::class);
$input = new ArgvInput();
$status = $kernel->handle($input, new ConsoleOutput());
$kernel->terminate($input, $status);
exit($status);
