<?php

declare(strict_types=1);

namespace Belfry;

use PDO;

/** Adds jobs on the application's own connection, so that they commit or roll back with its transaction. */
final class Inbox extends Producer
{
    private readonly Connection $connection;

    public function __construct(PDO|Connection $connection)
    {
        $this->connection = $connection instanceof PDO ? new PdoConnection($connection) : $connection;
    }

    public function count(string $type): array
    {
        $row = $this->connection->selectRow(
            'SELECT COALESCE(SUM(pending), 0) + (SELECT COUNT(*) FROM belfry_inbox WHERE type = ?) AS pending,'
            . ' COALESCE(SUM(processing), 0) AS processing FROM belfry_job_types WHERE name = ?',
            [$type, $type],
        );
        [$pending, $processing] = array_values($row);

        return ['pending' => (int) $pending, 'processing' => (int) $processing];
    }

    protected function write(array $jobs): void
    {
        $values = [];
        foreach ($jobs as $job) {
            array_push($values, $job->type, $job->json, ...array_values($job->options()));
        }
        $columns = ['type', 'payload', ...array_keys($jobs[0]->options())];
        $row = '(' . implode(', ', array_fill(0, count($columns), '?')) . ')';
        $rows = implode(', ', array_fill(0, count($jobs), $row));

        $this->connection->execute('INSERT INTO belfry_inbox (' . implode(', ', $columns) . ") VALUES $rows", $values);
    }
}
