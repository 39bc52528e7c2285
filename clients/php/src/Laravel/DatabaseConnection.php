<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Belfry\Connection;
use Illuminate\Database\ConnectionResolverInterface;

/**
 * Looks the connection up for each statement, because DB::purge() replaces it.
 *
 * @internal
 */
final class DatabaseConnection implements Connection
{
    private readonly string $name;

    /** Like the database driver, it stays with the connection that is the default at its first use. */
    public function __construct(private readonly ConnectionResolverInterface $databases, ?string $name)
    {
        $this->name = $name ?? $databases->getDefaultConnection();
    }

    public function execute(string $sql, array $values): void
    {
        $this->databases->connection($this->name)->insert($sql, $values);
    }

    public function selectRow(string $sql, array $values): array
    {
        return (array) $this->databases->connection($this->name)->selectOne($sql, $values, false);
    }
}
