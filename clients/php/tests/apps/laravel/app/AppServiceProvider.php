<?php

declare(strict_types=1);

namespace LaravelApp;

use ArrayObject;
use Illuminate\Queue\Events\JobExceptionOccurred;
use Illuminate\Queue\Events\JobFailed;
use Illuminate\Queue\Events\JobProcessed;
use Illuminate\Queue\Events\JobProcessing;
use Illuminate\Queue\Events\JobQueued;
use Illuminate\Support\Facades\Event;
use Illuminate\Support\ServiceProvider;

final class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        $this->app->scoped('basket', fn () => new ArrayObject());

        Event::listen(JobQueued::class, function (JobQueued $event): void {
            if (($event->job->name ?? null) === 'events') {
                Trace::add('events', 'JobQueued');
            }
        });
        $workerEvents = [JobProcessing::class, JobProcessed::class, JobExceptionOccurred::class, JobFailed::class];
        Event::listen($workerEvents, function (object $event): void {
            if ($event->job->resolveName() === 'events') {
                Trace::add('events', class_basename($event) . " on $event->connectionName");
            }
        });
    }
}
