<?php

// The least of a Laravel application, in the current folder, with a command that throws.

declare(strict_types=1);

use Illuminate\Config\Repository;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Bootstrap\HandleExceptions;
use Illuminate\Foundation\Console\Kernel;
use Illuminate\Foundation\Exceptions\Handler;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Output\ConsoleOutput;

require 'Illuminate/autoload.php';

$app = new Application((string) getcwd());
$app->instance('env', 'production');
$app->instance('config', new Repository([
    'logging' => ['default' => 'file', 'channels' => ['file' => ['driver' => 'single', 'path' => 'laravel.log']]],
]));
$app->singleton(ExceptionHandler::class, Handler::class);

$kernel = new class ($app, $app['events']) extends Kernel {
    protected $bootstrappers = [HandleExceptions::class];
};
$kernel->command('orders:export {--day=}', function (): int {
    throw new RuntimeException('order 7 has no address');
});

exit($kernel->handle(new ArgvInput(), new ConsoleOutput()));
