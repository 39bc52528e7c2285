<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Illuminate\Console\Command;
use Illuminate\Contracts\Cache\Repository as Cache;
use Illuminate\Queue\WorkerOptions;
use Symfony\Component\Console\Exception\InvalidOptionException;

/** Unlike queue:work it writes nothing to failed_jobs, which would offer a second way to retry a job. */
final class WorkCommand extends Command
{
    /** @var string */
    protected $signature = 'belfry:work
        {--tries=1 : Attempts at a job that sets none itself, or 0 for no limit}
        {--backoff=0 : Seconds before the next attempt at a job that sets none itself, or a list such as 10,60}
        {--timeout=60 : Seconds for a job that sets none itself, or 0 for no limit}
        {--sleep=3 : Seconds for which a job is put off while the application is down}
        {--force : Run jobs while the application is down}';

    /** @var string */
    protected $description = 'Run queued jobs as the worker of a Belfry pool';

    public function handle(Cache $cache): int
    {
        $options = new WorkerOptions();
        $options->maxTries = (int) $this->checkedOption('tries', '/^\d+$/', 'a whole number');
        $options->backoff = $this->checkedOption('backoff', '/^\d+(,\d+)*$/', 'seconds, such as 10 or 10,60');
        $options->timeout = (int) $this->checkedOption('timeout', '/^\d+$/', 'whole seconds');
        $options->sleep = (float) $this->checkedOption('sleep', '/^\d+(\.\d+)?$/', 'seconds');
        $options->force = $this->option('force');

        $worker = new QueueWorker($this->laravel, $this->laravel->make('queue.worker'), $options);
        $worker->setCache($cache);

        return $worker->serve();
    }

    private function checkedOption(string $name, string $pattern, string $wanted): string
    {
        $value = (string) $this->option($name);
        if (preg_match($pattern, $value) !== 1) {
            throw new InvalidOptionException("--$name takes $wanted, not \"$value\".");
        }

        return $value;
    }
}
