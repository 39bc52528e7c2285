<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Belfry\Api;
use Belfry\Inbox;
use Illuminate\Database\ConnectionResolverInterface;
use Illuminate\Queue\Connectors\ConnectorInterface;

/** @internal */
final class BelfryConnector implements ConnectorInterface
{
    public function __construct(private readonly ConnectionResolverInterface $databases)
    {
    }

    /** @param array<string, mixed> $config */
    public function connect(array $config): BelfryQueue
    {
        $producer = empty($config['url'])
            ? new Inbox(new DatabaseConnection($this->databases, ($config['connection'] ?? null) ?: null))
            : new Api($config['url'], (string) ($config['token'] ?? ''));

        return new BelfryQueue($producer, $config['queue'] ?? 'default', (bool) ($config['after_commit'] ?? false));
    }
}
