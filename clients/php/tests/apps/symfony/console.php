<?php

declare(strict_types=1);

// A Symfony application for the tests. Its .env and all that it writes are in the working folder.

use Symfony\Bundle\FrameworkBundle\Console\Application;

if (getenv('SYMFONY_AUTOLOAD')) {
    require getenv('SYMFONY_AUTOLOAD');
} else {
    require_once 'Symfony/Bundle/FrameworkBundle/autoload.php';
    require_once 'Symfony/Component/Messenger/autoload.php';
}
require_once 'Doctrine/DBAL/autoload.php';
require_once 'Doctrine/Persistence/autoload.php';
require __DIR__ . '/../../autoload.php';

if (is_file('.env')) {
    $_SERVER += parse_ini_file('.env', scanner_mode: INI_SCANNER_RAW);
}

(new Application(new SymfonyApp\Kernel('prod', false)))->run();
