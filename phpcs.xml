<?xml version="1.0"?>
<ruleset name="Belfry">
    <description>PSR-12 and strict types for all PHP in the repository.</description>

    <file>clients/php</file>
    <file>examples</file>
    <arg name="extensions" value="php"/>
    <arg name="basepath" value="."/>
    <arg value="s"/>

    <rule ref="PSR12"/>
    <rule ref="Generic.PHP.RequireStrictTypes"/>
</ruleset>
