<?php

declare(strict_types=1);

namespace Belfry;

/** What the Inbox needs of a database layer. Statements have a ? for each value, and a failure is an exception. */
interface Connection
{
    /** @param list<string|int|null> $values */
    public function execute(string $sql, array $values): void;

    /**
     * @param list<string|int|null> $values
     * @return array<mixed> The columns of the query's one row, in order.
     */
    public function selectRow(string $sql, array $values): array;
}
