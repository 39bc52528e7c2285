<?php

declare(strict_types=1);

namespace Belfry\Symfony;

use Belfry\Connection;
use Doctrine\DBAL\Connection as DbalConnection;

/** @internal */
final class DoctrineConnection implements Connection
{
    public function __construct(private readonly DbalConnection $connection)
    {
    }

    public function execute(string $sql, array $values): void
    {
        $this->connection->executeStatement($sql, $values);
    }

    public function selectRow(string $sql, array $values): array
    {
        return $this->connection->fetchNumeric($sql, $values);
    }
}
