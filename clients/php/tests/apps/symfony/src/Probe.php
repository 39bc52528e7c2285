<?php

declare(strict_types=1);

namespace SymfonyApp;

/** A message whose handler takes the next step each time it starts, and succeeds when they have run out. */
final class Probe
{
    /** @param list<string> $steps Each is one or more actions, joined by +. */
    public function __construct(public readonly string $name, public readonly array $steps = [])
    {
    }
}
