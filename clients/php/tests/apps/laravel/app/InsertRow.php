<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Foundation\Bus\Dispatchable;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Queue\SerializesModels;
use Illuminate\Support\Facades\DB;

/** The benchmarks' job, with the traits that make:job gives. */
final class InsertRow implements ShouldQueue
{
    use Dispatchable;
    use InteractsWithQueue;
    use Queueable;
    use SerializesModels;

    public function __construct(private int $number)
    {
    }

    public function handle(): void
    {
        DB::table('rows')->insert(['number' => $this->number]);
    }
}
