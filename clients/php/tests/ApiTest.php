<?php

declare(strict_types=1);

namespace Belfry\Tests;

use Belfry\Api;
use PHPUnit\Framework\TestCase;

/** What can stand in Belfry's place. The tests under e2e/ use the real API. */
final class ApiTest extends TestCase
{
    /**
     * @testWith ["127.0.0.1:8080", "token", "url must look like"]
     *           ["/etc/belfry", "token", "url must look like"]
     *           ["http://me:secret@127.0.0.1:8080", "token", "no user, password or query"]
     *           ["http://127.0.0.1:8080", "", "needs a token"]
     *           ["http://127.0.0.1:8080", "token\n", "no line break"]
     */
    public function testBadSettingsAreRefused(string $url, string $token, string $message): void
    {
        $this->expectExceptionMessage($message);
        new Api($url, $token);
    }

    /**
     * @testWith ["echo '<h1>Shop</h1>';", "200 OK: this is not Belfry's API"]
     *           ["header('Location: /login');", "302 Found: this is not Belfry's API"]
     */
    public function testAnotherServersAnswerIsNoSuccess(string $script, string $message): void
    {
        $scratch = new Scratch();
        file_put_contents("$scratch->dir/site.php", "<?php $script");
        $server = $scratch->start('-S', '127.0.0.1:0', 'site.php');

        $this->expectExceptionMessage($message);
        (new Api($server->await('~http://[\d.]+:\d+~'), 'token'))->add('mail');
    }

    public function testAServerThatHasStoppedIsNamed(): void
    {
        $server = stream_socket_server('tcp://127.0.0.1:0');
        $url = 'http://' . stream_socket_get_name($server, false);
        fclose($server);

        $this->expectExceptionMessage("cannot reach Belfry at $url: Failed to open stream: Connection refused");
        (new Api($url, 'token'))->add('mail');
    }
}
