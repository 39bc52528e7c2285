<?php

declare(strict_types=1);

namespace Belfry;

use InvalidArgumentException;
use RuntimeException;
use SensitiveParameter;

/** Adds jobs over HTTP. They exist at once, whatever becomes of the caller's transaction. */
final class Api extends Producer
{
    private const TIMEOUT_SECONDS = 30;

    private readonly string $url;

    /**
     * @param string $url Where Belfry is reached, with the path of its base_url if that has one.
     * @param string $token Its api_token.
     */
    public function __construct(string $url, #[SensitiveParameter] private readonly string $token)
    {
        if (preg_match('~^https?://[^\s@?#]+\z~i', $url) !== 1) {
            throw new InvalidArgumentException(
                "Belfry's url must look like http://127.0.0.1:8080, with no user, password or query",
            );
        }
        if (preg_match('/^[^\x00-\x1F]+\z/', $token) !== 1) {
            throw new InvalidArgumentException("Belfry's url needs a token: its api_token, with no line break");
        }
        $this->url = rtrim($url, '/');
    }

    public function count(string $type): array
    {
        $after = '';
        do {
            $page = $this->request('GET', '/job-types?limit=1000&after=' . rawurlencode($after), '', 'items');
            foreach ($page['items'] as $counts) {
                if ($counts['type'] === $type) {
                    return ['pending' => $counts['pending'], 'processing' => $counts['processing']];
                }
            }
            $after = $page['next'];
        } while ($after !== null);

        return ['pending' => 0, 'processing' => 0];
    }

    protected function write(array $jobs): void
    {
        $this->request('POST', '/jobs', '[' . implode(',', array_map(self::encode(...), $jobs)) . ']', 'ids');
    }

    private static function encode(NewJob $job): string
    {
        $fields = json_encode(['type' => $job->type] + $job->options(), JSON_THROW_ON_ERROR);

        // Decoding the payload to encode it again would turn {} into [], and round large numbers.
        return substr($fields, 0, -1) . ',"payload":' . $job->json . '}';
    }

    /**
     * @param string $expected The field that a good answer has.
     * @return array<string, mixed>
     */
    private function request(string $method, string $path, string $body, string $expected): array
    {
        $context = stream_context_create(['http' => [
            'method' => $method,
            'header' => ["Authorization: Bearer $this->token", 'Content-Type: application/json'],
            'content' => $body,
            'timeout' => self::TIMEOUT_SECONDS,
            'ignore_errors' => true,
            // A redirect would take the token elsewhere.
            'follow_location' => false,
        ]]);

        set_error_handler(fn (int $level, string $message) => throw new RuntimeException(
            "cannot reach Belfry at $this->url: " . preg_replace('/^fopen\(\S*\): /', '', $message),
        ), E_WARNING);
        try {
            $response = fopen("$this->url/api/v1$path", 'r', context: $context);
            $status = stream_get_meta_data($response)['wrapper_data'][0];
            $answer = json_decode(stream_get_contents($response), true);
        } finally {
            restore_error_handler();
        }

        if (!isset($answer[$expected])) {
            $cause = $answer['message'] ?? "this is not Belfry's API";
            throw new RuntimeException("$this->url answered $status: $cause");
        }

        return $answer;
    }
}
