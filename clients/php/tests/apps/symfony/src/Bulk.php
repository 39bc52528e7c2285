<?php

declare(strict_types=1);

namespace SymfonyApp;

/** A message for a batch handler. */
final class Bulk
{
    public function __construct(public readonly string $name, public readonly bool $good)
    {
    }
}
