<?php

declare(strict_types=1);

// A Laravel application for the tests and the benchmarks. Its .env and all that it writes are in the working folder.

use Illuminate\Contracts\Console\Kernel;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Output\ConsoleOutput;

require getenv('LARAVEL_AUTOLOAD') ?: 'Illuminate/autoload.php';
require __DIR__ . '/../../autoload.php';

$app = require __DIR__ . '/bootstrap/app.php';
$kernel = $app->make(Kernel::class);
$input = new ArgvInput();
$status = $kernel->handle($input, new ConsoleOutput());
$kernel->terminate($input, $status);
exit($status);
