<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Support\Facades\DB;

/** What happened to each job, for the tests to read. */
final class Trace
{
    public static function add(string $name, string $event): void
    {
        DB::table('trace')->insert(['name' => $name, 'event' => $event]);
    }

    public static function starts(string $name): int
    {
        return DB::table('trace')->where('name', $name)->where('event', 'like', 'attempt %')->count();
    }
}
