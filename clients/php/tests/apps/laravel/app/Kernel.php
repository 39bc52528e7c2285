<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Console\Scheduling\Schedule;
use Illuminate\Foundation\Console\Kernel as ConsoleKernel;

final class Kernel extends ConsoleKernel
{
    protected function schedule(Schedule $schedule): void
    {
        $schedule->job(new Probe('scheduled'))->everyMinute();
    }

    protected function commands(): void
    {
        $this->command('tables', fn () => Tables::create());

        $this->command('scenario {names*}', function (array $names): void {
            foreach ($names as $name) {
                Scenarios::$name();
            }
        });

        // Prints the seconds that it took, which leave out the boot.
        $this->command('rows {count}', function (string $count): void {
            $start = microtime(true);
            for ($number = 0; $number < (int) $count; $number++) {
                InsertRow::dispatch($number);
            }
            printf('%F', microtime(true) - $start);
        });
    }
}
