<?php

declare(strict_types=1);

namespace SymfonyApp;

use Doctrine\DBAL\Connection;
use Doctrine\DBAL\DriverManager;
use Doctrine\Persistence\ConnectionRegistry;

/** The service "doctrine", which a real application gets from DoctrineBundle. Debian has no package of that. */
final class Doctrine implements ConnectionRegistry
{
    /** @var array<string, Connection> */
    private array $connections;

    public function __construct(string $url)
    {
        $this->connections = ['default' => DriverManager::getConnection(['url' => $url, 'charset' => 'utf8mb4'])];
    }

    public function getDefaultConnectionName(): string
    {
        return 'default';
    }

    public function getConnection(?string $name = null): Connection
    {
        return $this->connections[$name ?? 'default'];
    }

    public function getConnections(): array
    {
        return $this->connections;
    }

    public function getConnectionNames(): array
    {
        return ['default' => Connection::class];
    }
}
