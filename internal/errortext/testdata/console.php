<?php

// A Symfony Console application whose commands fail in the usual ways.

declare(strict_types=1);

use Symfony\Component\Console\Application;
use Symfony\Component\Console\Helper\ProgressBar;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;
use Symfony\Component\Console\Style\SymfonyStyle;

require 'Symfony/Component/Console/autoload.php';

$message = (string) getenv('MESSAGE');
$app = new Application('shop', '1.0');

$app->register('throw')->addOption('day')->setCode(function () use ($message): int {
    throw new RuntimeException($message, 3, new LogicException('the inner cause'));
});

$app->register('block')->setCode(function (InputInterface $input, OutputInterface $output) use ($message): int {
    (new SymfonyStyle($input, $output))->error($message);

    return 1;
});

$app->register('progress')->setCode(function (InputInterface $input, OutputInterface $output) use ($message): int {
    fwrite(STDERR, $message . "\n");
    $bar = new ProgressBar($output, 9, 0);
    $bar->start();
    $bar->advance(4);
    $bar->advance(4);

    return 1;
});

$app->run();
