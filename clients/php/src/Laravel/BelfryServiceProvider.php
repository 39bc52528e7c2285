<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Illuminate\Queue\QueueManager;
use Illuminate\Support\ServiceProvider;

/** Adds the queue driver and connection "belfry", and the command belfry:work. */
final class BelfryServiceProvider extends ServiceProvider
{
    public function register(): void
    {
        $this->mergeConfigFrom(__DIR__ . '/../../config/laravel.php', 'queue.connections.belfry');

        $this->callAfterResolving('queue', function (QueueManager $queues): void {
            $queues->addConnector('belfry', fn () => $this->app->make(BelfryConnector::class));
        });
    }

    public function boot(): void
    {
        if ($this->app->runningInConsole()) {
            $this->commands([WorkCommand::class]);
        }
    }
}
