<?php

declare(strict_types=1);

namespace Belfry\Tests;

use PHPUnit\Framework\Assert;

/** A running PHP script, to which the test can speak as a pool does. */
final class Process
{
    private const PATIENCE_SECONDS = 60;

    /** What it has printed since the last call began, less the protocol's lines. */
    public string $output = '';

    /** @var ?array<string, mixed> The limits that it gave for the last call. */
    public ?array $limits = null;

    /** @var resource */
    private $process;

    /** @var array<int, resource> */
    private array $pipes = [];

    private bool $ready = false;

    /** @param list<string> $arguments */
    public function __construct(private readonly Scratch $scratch, array $arguments)
    {
        $streams = [['pipe', 'r'], ['socket'], ['redirect', 1]];
        $command = [PHP_BINARY, ...$arguments];
        $this->process = proc_open($command, $streams, $this->pipes, $scratch->dir, $scratch->env + getenv());
        stream_set_timeout($this->pipes[1], self::PATIENCE_SECONDS);
    }

    public function __destruct()
    {
        if (is_resource($this->process)) {
            proc_terminate($this->process, SIGKILL);
            proc_close($this->process);
        }
    }

    public function send(string $text): void
    {
        fwrite($this->pipes[0], $text);
    }

    /**
     * @param array<string, mixed> $fields
     * @return array<string, mixed> The answer, less the call's id.
     */
    public function call(array $fields = []): array
    {
        if (!$this->ready) {
            Assert::assertSame(['ready' => 1], $this->nextProtocolLine());
            $this->ready = true;
        }
        $this->output = '';
        $this->limits = null;
        $id = bin2hex(random_bytes(8));
        $this->send(json_encode($fields + ['call' => $id, 'task' => 'mail', 'job_id' => 7, 'attempt' => 1]) . "\n");

        $line = $this->nextProtocolLine();
        if (isset($line['limits'])) {
            Assert::assertSame($id, array_shift($line));
            $this->limits = $line;
            $line = $this->nextProtocolLine();
        }
        Assert::assertSame($id, $line['answer']);

        return array_diff_key($line, ['answer' => true]);
    }

    /** Waits for the first text that matches, and returns it. */
    public function await(string $pattern): string
    {
        while (preg_match($pattern, $this->output, $match) !== 1) {
            $this->output .= $this->nextLine();
        }

        return $match[0];
    }

    /** Ends its stdin, and returns its exit code. */
    public function end(): int
    {
        fclose($this->pipes[0]);
        $this->output .= stream_get_contents($this->pipes[1]);
        Assert::assertTrue(feof($this->pipes[1]), "it did not exit after:\n$this->output");

        return proc_close($this->process);
    }

    /** @return array<string, mixed> */
    private function nextProtocolLine(): array
    {
        while (true) {
            $line = $this->nextLine();
            if (preg_match('/^\{"(ready|limits|answer)":/', $line) === 1) {
                return json_decode($line, true, flags: JSON_THROW_ON_ERROR);
            }
            $this->output .= $line;
        }
    }

    private function nextLine(): string
    {
        return fgets($this->pipes[1]) ?: Assert::fail("it printed no more after:\n$this->output");
    }
}
