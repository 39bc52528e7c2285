<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Contracts\Queue\ShouldBeUnique;

final class UniqueProbe extends Probe implements ShouldBeUnique
{
}
