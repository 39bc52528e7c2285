<?php

declare(strict_types=1);

namespace SymfonyApp;

/** What happened to each message, for the tests to read. */
final class Trace
{
    public function __construct(private readonly Doctrine $doctrine)
    {
    }

    public function add(string $name, string $event): void
    {
        $this->doctrine->getConnection()->insert('shop_trace', ['name' => $name, 'event' => $event]);
    }

    public function starts(string $name): int
    {
        $query = "SELECT COUNT(*) FROM shop_trace WHERE name = ? AND event = 'start'";

        return (int) $this->doctrine->getConnection()->fetchOne($query, [$name]);
    }
}
