<?php

declare(strict_types=1);

namespace LaravelApp;

use DomainException;
use Illuminate\Bus\Batchable;
use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Support\Facades\DB;
use Throwable;

/** A job that takes the next of its steps each time it starts, and succeeds when they have run out. */
class Probe implements ShouldQueue
{
    use Batchable;
    use InteractsWithQueue;
    use Queueable;

    /** @param list<string> $steps Each is one or more actions, joined by +. */
    public function __construct(
        public string $name,
        public array $steps = [],
        public ?int $tries = null,
        public ?array $backoff = null,
        public ?int $timeout = null,
        public ?int $retryUntil = null,
        public ?int $maxExceptions = null,
        public bool $failOnTimeout = false,
        public bool $shouldBeEncrypted = false,
    ) {
    }

    public function displayName(): string
    {
        return $this->name;
    }

    public function handle(): void
    {
        $step = $this->steps[Trace::starts($this->name)] ?? 'succeed';
        Trace::add($this->name, "attempt {$this->attempts()}");
        foreach (explode('+', $step) as $action) {
            $this->act($action);
        }
    }

    public function failed(?Throwable $e): void
    {
        Trace::add($this->name, 'failed ' . ($e === null ? 'by hand' : class_basename($e)));
    }

    private function act(string $action): void
    {
        match ($action) {
            'succeed' => null,
            'throw' => throw new DomainException('no such order'),
            'release' => $this->release(),
            'release for 30s' => $this->release(30),
            'fail' => $this->fail(new DomainException('the card is refused')),
            'delete' => $this->delete(),
            'hang' => sleep(600),
            'block' => DB::select('SELECT SLEEP(600)'),
            'die' => posix_kill(getmypid(), SIGKILL),
            'print' => print('half a line'),
            'begin' => DB::beginTransaction(),
            'write' => Trace::add($this->name, 'wrote'),
            'queue' => Trace::add($this->name, "on {$this->job->getQueue()}"),
            'pid' => Trace::add($this->name, 'pid ' . getmypid()),
            'fill basket' => app('basket')->append('mug'),
            'count basket' => Trace::add($this->name, 'basket of ' . count(app('basket'))),
        };
    }
}
