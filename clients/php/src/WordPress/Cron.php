<?php

declare(strict_types=1);

namespace Belfry\WordPress;

use Belfry\Call;
use Belfry\Producer;
use Belfry\Result;
use RuntimeException;
use WP_Error;

/**
 * A handler for Worker::serve() that takes the place of wp-cron.php. A task's call turns the events that are due into
 * jobs, and a job's call runs one event.
 */
final class Cron
{
    public function __construct(private readonly Producer $producer, private readonly string $type = 'wordpress.event')
    {
    }

    /** @return array<string, mixed> */
    public function __invoke(Call $call): array
    {
        // WordPress keeps options and posts in memory until the request ends, and the site has changed them since.
        $canForget = wp_cache_supports('flush_runtime');
        if ($canForget) {
            wp_cache_flush_runtime();
        }
        $result = $call->jobId === null ? $this->addDueEvents() : $this->runEvent($call->payload);

        return $canForget ? $result : $result + ['retire' => true];
    }

    /** @return array{events: int} */
    private function addDueEvents(): array
    {
        $count = 0;
        foreach (wp_get_ready_cron_jobs() as $time => $hooks) {
            foreach ($hooks as $hook => $events) {
                foreach ($events as $event) {
                    $this->addEvent($time, (string) $hook, $event['args'], $event['schedule']);
                    $count++;
                }
            }
        }

        return ['events' => $count];
    }

    /**
     * The job is added first, so that a crash in between can repeat the event but cannot lose it.
     *
     * @param array<mixed> $args
     */
    private function addEvent(int $time, string $hook, array $args, string|false $schedule): void
    {
        $payload = ['hook' => $hook, 'args' => serialize($args)];
        // A recurring event that still waits is not added again.
        $uniqueKey = $schedule ? md5(serialize($payload)) : null;
        $this->producer->add($this->type, $payload, label: $hook, uniqueKey: $uniqueKey);

        if ($schedule) {
            $rescheduled = wp_reschedule_event($time, $schedule, $hook, $args, true);
            if ($rescheduled instanceof WP_Error) {
                echo "$hook is not scheduled again: {$rescheduled->get_error_message()}\n";
            }
        }
        $removed = wp_unschedule_event($time, $hook, $args, true);
        if ($removed instanceof WP_Error) {
            throw new RuntimeException("$hook cannot be taken off the schedule: {$removed->get_error_message()}");
        }
    }

    /** @return array<string, mixed> */
    private function runEvent(mixed $payload): array
    {
        if (!is_string($payload['hook'] ?? null) || !is_string($payload['args'] ?? null)) {
            return Result::failed('the payload is not a WP-Cron event: add one with wp_schedule_single_event()');
        }
        if (!has_action($payload['hook'])) {
            return Result::skipped('no_callback');
        }
        do_action_ref_array($payload['hook'], unserialize($payload['args']));

        return [];
    }
}
