<?php

declare(strict_types=1);

namespace Belfry;

use PDO;
use PDOStatement;

/** @internal */
final class PdoConnection implements Connection
{
    public function __construct(private readonly PDO $pdo)
    {
    }

    public function execute(string $sql, array $values): void
    {
        $this->run($sql, $values);
    }

    public function selectRow(string $sql, array $values): array
    {
        return $this->run($sql, $values)->fetchAll(PDO::FETCH_NUM)[0];
    }

    /** @param list<string|int|null> $values */
    private function run(string $sql, array $values): PDOStatement
    {
        // In a silent mode a job would be lost without a word.
        $mode = $this->pdo->getAttribute(PDO::ATTR_ERRMODE);
        $this->pdo->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_EXCEPTION);
        try {
            $statement = $this->pdo->prepare($sql);
            $statement->execute($values);

            return $statement;
        } finally {
            $this->pdo->setAttribute(PDO::ATTR_ERRMODE, $mode);
        }
    }
}
