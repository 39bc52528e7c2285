<?php

declare(strict_types=1);

namespace LaravelApp;

use Closure;

/** A job middleware. */
final class Around
{
    public function handle(Probe $job, Closure $next): void
    {
        Trace::add($job->name, 'before');
        $next($job);
        Trace::add($job->name, 'after');
    }
}
