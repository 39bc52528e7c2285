<?php

declare(strict_types=1);

namespace Belfry\Laravel;

use Belfry\Call;
use Belfry\Channel;
use Belfry\Result;
use Illuminate\Container\Container;
use Illuminate\Queue\Worker;
use Illuminate\Queue\WorkerOptions;
use Throwable;

/**
 * Laravel's worker with another loop: it waits for Belfry's calls where the daemon polls a queue.
 *
 * @internal
 */
final class QueueWorker extends Worker
{
    /** Belfry's timeout comes this much after Laravel's, whose alarm cannot interrupt every blocking call. */
    private const TIMEOUT_MARGIN_SECONDS = 5;

    private readonly Channel $channel;
    private mixed $restartAtBoot;

    /** @var ?array{BelfryJob, string} The job whose alarm has gone off, and its error. */
    private ?array $timedOut = null;

    /** @param Worker $standard The application's own, which knows how its version of Laravel resets state. */
    public function __construct(
        private readonly Container $container,
        private readonly Worker $standard,
        private readonly WorkerOptions $options,
    ) {
        parent::__construct(
            $standard->manager,
            $standard->events,
            $standard->exceptions,
            $standard->isDownForMaintenance,
            $standard->resetScope,
        );
        $this->channel = new Channel();
    }

    public function serve(): int
    {
        $this->restartAtBoot = $this->getTimestampOfLastQueueRestart();
        if ($this->supportsAsyncSignals()) {
            pcntl_async_signals(true);
        }
        if (method_exists($this, 'raiseWorkerStartingEvent')) {
            $this->raiseWorkerStartingEvent('belfry', 'default', $this->options);
        }

        $this->channel->ready();
        while ($call = $this->channel->receive()) {
            $result = $this->handle($call);
            if ($this->mustRetire()) {
                $this->channel->answer($call, $result + ['retire' => true]);
                break;
            }
            $this->channel->answer($call, $result);
        }

        return $this->stop(self::EXIT_SUCCESS, $this->options);
    }

    /** Laravel's alarm ends here, once it has decided whether the job has failed. */
    public function kill(mixed $status = 0, mixed ...$details): void
    {
        if ($this->timedOut !== null) {
            [$job, $error] = $this->timedOut;
            if (!$job->isDeletedOrReleased()) {
                $job->release($this->calculateBackoff($job, $this->options));
            }
            $timeout = ['code' => 'timeout', 'message' => $error, 'retire' => true];
            $this->channel->answer($job->call, $timeout + $job->result($error));
        }
        parent::kill($status, ...$details);
    }

    /** The first attempt after a person's retry runs, however long it has waited. */
    protected function markJobAsFailedIfAlreadyExceedsMaxAttempts(mixed $connection, mixed $job, mixed $maxTries): void
    {
        if ($job->call->retriedAt === null || $job->attempts() > 1) {
            parent::markJobAsFailedIfAlreadyExceedsMaxAttempts($connection, $job, $maxTries);
        }
    }

    /** @return array<string, mixed> */
    private function handle(Call $call): array
    {
        if (!is_string($call->payload['job'] ?? null)) {
            return Result::failed("the payload is not a Laravel job: add the jobs of $call->task with dispatch()");
        }
        $job = new BelfryJob($this->container, $call);

        try {
            $postponed = $this->postpone($job);
        } catch (Throwable $e) {
            // The cache is out of reach, say. The job has not started, so that costs it none of its tries.
            $this->exceptions->report($e);
            $this->shouldQuit = true;

            return Result::later($this->options->sleep, "the worker could not start the job: {$e->getMessage()}");
        }

        return $postponed ?? $this->run($job);
    }

    /**
     * Makes the checks that the daemon makes between jobs. This worker may have been waiting since before a deploy.
     *
     * @return ?array<string, mixed> Null if the job may start.
     */
    private function postpone(BelfryJob $job): ?array
    {
        if ($this->queueShouldRestart($this->restartAtBoot)) {
            $this->shouldQuit = true;

            return Result::later(0, 'queue:restart replaces the worker');
        }
        if (!$this->daemonShouldRun($this->options, $job->getConnectionName(), $job->getQueue())) {
            return Result::later($this->options->sleep, 'the application is down, or a Looping listener said no');
        }
        $pausable = static::$pausable ?? false;
        if ($pausable && $this->manager->isPaused($job->getConnectionName(), $job->getQueue())) {
            return Result::later($this->options->sleep, 'queue:pause has paused the queue');
        }

        return null;
    }

    /** @return array<string, mixed> */
    private function run(BelfryJob $job): array
    {
        $timeout = max((int) $this->timeoutForJob($job, $this->options), 0);
        $limit = $timeout === 0 ? 0 : $timeout + self::TIMEOUT_MARGIN_SECONDS;
        $this->channel->limit($job->call, $limit, $this->lastAttempt($job));

        if ($this->resetScope !== null) {
            ($this->resetScope)();
        }
        $this->setAlarm($job, $timeout);
        try {
            if (method_exists($this, 'raiseAfterJobPopEvent')) {
                $this->raiseAfterJobPopEvent($job->getConnectionName(), $job);
            }
            $this->process($job->getConnectionName(), $job, $this->options);

            return $job->result(null);
        } catch (Throwable $e) {
            echo $e, "\n";
            $this->exceptions->report($e);
            $this->shouldQuit = $this->shouldQuit || $this->causedByLostConnection($e);

            return $job->result($e);
        } finally {
            if ($this->supportsAsyncSignals()) {
                $this->resetTimeoutHandler();
            }
        }
    }

    /** Its number as Belfry counts, or null if the job is tried until a deadline or without end. */
    private function lastAttempt(BelfryJob $job): ?int
    {
        $tries = (int) ($job->maxTries() ?? $this->options->maxTries);

        return $tries <= 0 || $job->retryUntil() !== null ? null : $job->call->firstAttempt - 1 + $tries;
    }

    private function setAlarm(BelfryJob $job, int $timeout): void
    {
        if (!$this->supportsAsyncSignals()) {
            return;
        }
        $this->registerTimeoutHandler($job, $this->options);
        $laravelsHandler = pcntl_signal_get_handler(SIGALRM);

        pcntl_signal(SIGALRM, function () use ($job, $timeout, $laravelsHandler): void {
            $this->timedOut = [$job, "{$job->resolveName()} timed out after {$timeout}s"];
            try {
                $job->rollBackTransactions();
                $laravelsHandler();
            } catch (Throwable $e) {
                // It would surface in the job's own code, which could catch it and run on.
                echo $e, "\n";
                $this->kill(self::EXIT_ERROR);
            }
        });
    }

    private function mustRetire(): bool
    {
        // Applications set shouldQuit on the standard worker to stop after the job in hand.
        return $this->shouldQuit || $this->standard->shouldQuit;
    }
}
