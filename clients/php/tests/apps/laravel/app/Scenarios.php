<?php

declare(strict_types=1);

namespace LaravelApp;

use Illuminate\Support\Facades\Bus;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Queue;

/** What `artisan scenario NAME...` dispatches. */
final class Scenarios
{
    public static function plain(): void
    {
        dispatch(new Probe('plain', ['print']));
    }

    public static function kinds(): void
    {
        InsertRow::dispatch(7);
        dispatch(static fn () => Trace::add('closure', 'ran'));
        dispatch(new Probe('encrypted', shouldBeEncrypted: true));
        dispatch(new Probe('Žofie 🔔 <b>'));
        dispatch(new Probe('named queue', ['queue']))->onQueue('Mail: High');
        dispatch((new Probe('middleware'))->through([new Around()]));
        dispatch(new Probe('events', ['throw', 'throw'], tries: 2));
    }

    public static function transactions(): void
    {
        DB::beginTransaction();
        dispatch(new Probe('rolled back'));
        dispatch(new Probe('rolled back after commit'))->afterCommit();
        DB::rollBack();

        DB::transaction(function (): void {
            dispatch(new Probe('after commit'))->afterCommit();
            dispatch(new Probe('committed'));
        });
    }

    public static function tries(): void
    {
        dispatch(new Probe('one try', ['throw']));
        dispatch(new Probe('third try', ['throw', 'throw'], tries: 3));
        dispatch(new Probe('twelve tries', array_fill(0, 12, 'throw'), tries: 12));
        dispatch(new Probe('max exceptions', ['throw', 'release', 'throw'], tries: 9, maxExceptions: 2));
        dispatch(new Probe('until', array_fill(0, 11, 'throw'), retryUntil: time() + 600));
        dispatch(new Probe('expired', retryUntil: time() - 1));
    }

    public static function waits(): void
    {
        dispatch(new Probe('delayed'))->delay(now()->addHour());
        dispatch(new Probe('backoff', ['throw', 'throw'], tries: 3, backoff: [0, 7200]));
    }

    public static function byHand(): void
    {
        dispatch(new Probe('released', ['release', 'release'], tries: 3));
        dispatch(new Probe('released too often', ['release', 'release'], tries: 2));
        dispatch(new Probe('fail', ['fail'], tries: 3));
        dispatch(new Probe('deleted', ['delete+throw'], tries: 3));
        dispatch(new Probe('left open', ['begin+write']));
        dispatch(new Probe('thrown in transaction', ['begin+write+throw']));
    }

    public static function deaths(): void
    {
        dispatch(new Probe('timeout', ['hang', 'begin+write+hang'], tries: 2, timeout: 2));
        dispatch(new Probe('fail on timeout', ['hang'], tries: 3, timeout: 2, failOnTimeout: true));
        dispatch(new Probe('blocked', ['block'], timeout: 2));
        dispatch(new Probe('killed', ['die']));
    }

    public static function unique(): void
    {
        dispatch(new UniqueProbe('unique'));
        dispatch(new UniqueProbe('unique'));
    }

    public static function chains(): void
    {
        Bus::chain([new Probe('chain'), new Probe('chain', [1 => 'throw']), new Probe('chain')])
            ->catch(static fn () => Trace::add('chain', 'catch'))
            ->dispatch();
    }

    public static function batches(): void
    {
        self::batch('good batch', [new Probe('good 1'), new Probe('good 2', ['throw'], tries: 2)]);
        self::batch('bad batch', [new Probe('bad 1'), new Probe('bad 2', ['die'])]);
    }

    public static function state(): void
    {
        dispatch(new Probe('state', ['fill basket+count basket+pid+release', 'count basket+pid'], tries: 2));
    }

    public static function pid(): void
    {
        dispatch(new Probe('pid', array_fill(0, 9, 'pid')));
    }

    public static function hanging(): void
    {
        dispatch(new Probe('hanging', ['hang']));
    }

    public static function limits(): void
    {
        dispatch(new Probe('defaults', ['throw']));
        dispatch(new Probe('own', ['throw', 'release for 30s'], tries: 3, backoff: [10, 20], timeout: 900));
        dispatch(new Probe('deadline', ['throw', 'throw'], timeout: 0, retryUntil: time() + 600));
    }

    public static function size(): void
    {
        echo 'size ', Queue::size(), "\n";
    }

    /** @param list<Probe> $jobs */
    private static function batch(string $name, array $jobs): void
    {
        Bus::batch($jobs)
            ->allowFailures()
            ->then(static fn () => Trace::add($name, 'then'))
            ->catch(static fn () => Trace::add($name, 'catch'))
            ->finally(static fn () => Trace::add($name, 'finally'))
            ->dispatch();
    }
}
