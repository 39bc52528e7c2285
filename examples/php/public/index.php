<?php

declare(strict_types=1);

require __DIR__ . '/../src/shop.php';

// This stands for a page of your admin, behind its sign-in.
session_start(['cookie_httponly' => true, 'cookie_samesite' => 'Lax']);
$token = $_SESSION['token'] ??= bin2hex(random_bytes(16));
session_write_close();

$message = '';
if ($_SERVER['REQUEST_METHOD'] === 'POST') {
    if (!hash_equals($token, (string) filter_input(INPUT_POST, 'token'))) {
        http_response_code(403);
        exit('The form has expired.');
    }
    $db = connect();
    if (withLock($db, 'shop.feed', fn () => buildFeed($db))) {
        $message = 'The feed is rebuilt.';
    } else {
        http_response_code(409);
        $message = 'The feed is being built already.';
    }
}
?>
<!doctype html>
<html lang="en">
<title>Shop admin</title>
<form method="post">
  <input type="hidden" name="token" value="<?= htmlspecialchars($token) ?>">
  <button>Rebuild the feed</button>
</form>
<p role="status"><?= htmlspecialchars($message) ?></p>
</html>
