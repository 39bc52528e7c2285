<?xml version="1.0"?>
<phpunit bootstrap="tests/autoload.php" cacheResult="false" failOnRisky="true" failOnWarning="true">
    <testsuites>
        <testsuite name="belfry">
            <directory>tests</directory>
            <exclude>tests/apps</exclude>
        </testsuite>
    </testsuites>
</phpunit>
