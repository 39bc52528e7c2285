<?php

declare(strict_types=1);

namespace Belfry\Tests;

use PHPUnit\Framework\TestCase;

final class WorkerTest extends TestCase
{
    public function testHandlerGetsEveryFieldOfTheCall(): void
    {
        $worker = $this->serve('return ["seen" => get_object_vars($call), "since" => $call->attemptSinceRetry()];');

        $answer = $worker->call([
            'task' => 'order.export', 'run_id' => 12, 'date' => '2026-03-01', 'item_id' => '007', 'job_id' => 3,
            'attempt' => 5, 'max_attempts' => 9, 'params' => ['days' => '30'], 'payload' => ['name' => "Žofie\n"],
            'idempotency_key' => 'k', 'retried' => ['at' => '2026-03-01T09:30:00.123456789Z', 'first_attempt' => 4],
            'fence' => 1772452800000001, 'from_a_later_version' => true,
        ]);

        $this->assertSame(2, $answer['since']);
        $this->assertSame('2026-03-01 09:30:00.123456', $answer['seen']['retriedAt']['date']);
        unset($answer['seen']['id'], $answer['seen']['retriedAt']);
        $this->assertSame([
            'task' => 'order.export', 'payload' => ['name' => "Žofie\n"], 'params' => ['days' => '30'], 'attempt' => 5,
            'maxAttempts' => 9, 'jobId' => 3, 'runId' => 12, 'itemId' => '007', 'date' => '2026-03-01',
            'idempotencyKey' => 'k', 'firstAttempt' => 4, 'fence' => 1772452800000001,
        ], $answer['seen']);
        $this->assertSame(0, $worker->end());
    }

    /**
     * @dataProvider handlers
     * @param array<string, mixed> $answer
     */
    public function testAnswersAndGoesOn(string $body, array $answer, string $output = ''): void
    {
        $worker = $this->serve($body);

        for ($calls = 0; $calls < 2; $calls++) {
            $this->assertSame($answer, $worker->call());
            $this->assertSame($output, strtok($worker->output, "\n") ?: '');
        }
    }

    /** @return array<string, array<mixed>> */
    public static function handlers(): array
    {
        $error = ['status' => 'error', 'message' => 'busy'];

        return [
            'nothing' => ['', []],
            'a value that is no result' => ['return 3;', []],
            'a result' => ['return ["rows" => 2];', ['rows' => 2]],
            'a result that names another call' => ['return ["answer" => "other"];', []],
            'half a line' => ['echo "half";', [], 'half'],
            'a buffer left open' => ['ob_start(); echo "kept";', [], 'kept'],
            'error' => ['return Result::error("busy", 1.5);', $error + ['retry_in' => 1.5]],
            'failed' => ['return Result::failed("busy");', $error + ['permanent' => true]],
            'skipped' => ['return Result::skipped("paid");', ['status' => 'skipped', 'reason' => 'paid']],
            'later' => ['return Result::later(30, "no");', ['status' => 'later', 'retry_in' => 30, 'message' => 'no']],
            'bytes that are not UTF-8' => ['return ["name" => "a\xFF"];', ['name' => "a\u{FFFD}"]],
            'an exception' => [
                'throw new DomainException("busy");',
                ['status' => 'error', 'message' => 'DomainException: busy'],
                'DomainException: busy in Command line code:1',
            ],
            'a result that is not JSON' => ['return ["ratio" => INF];', [
                'status' => 'error',
                'message' => 'the result cannot be written as JSON: Inf and NaN cannot be JSON encoded',
                'permanent' => true,
            ]],
        ];
    }

    public function testLargeNumbersKeepTheirDigits(): void
    {
        $worker = $this->serve('return ["id" => $call->payload];');

        $worker->send('{"call":"c","task":"mail","payload":123456789012345678901234567890}' . "\n");

        $this->assertSame('{"answer":"c","id":"123456789012345678901234567890"}', $worker->await('/\{"answer.*/'));
    }

    public function testServeReturnsAfterRetire(): void
    {
        $worker = $this->serve('return ["retire" => true];');

        $this->assertSame(['retire' => true], $worker->call());
        $this->assertSame('served', $worker->await('/served/'));
    }

    public function testHalfACallIsNotRun(): void
    {
        $worker = $this->serve('echo "ran";');

        $worker->send('{"call":"c","task":"mail"}');

        $this->assertSame(0, $worker->end());
        $this->assertStringNotContainsString('ran', $worker->output);
    }

    public function testALineThatIsNoCallEndsTheWorker(): void
    {
        $worker = $this->serve('');

        $worker->send("hello\n");

        $this->assertSame(255, $worker->end());
        $this->assertStringContainsString('not a call that PHP can read: Syntax error', $worker->output);
    }

    private function serve(string $body): Process
    {
        $autoload = var_export(__DIR__ . '/autoload.php', true);
        $serve = 'Belfry\Worker::serve(function (Belfry\Call $call) { ' . $body . ' }); echo "served\n";';

        return (new Scratch())->start('-d', 'display_errors=1', '-r', "use Belfry\Result; require $autoload; $serve");
    }
}
