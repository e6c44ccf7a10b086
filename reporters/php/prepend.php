<?php
// Runs before every PHP script of a test command. It has PHPUnit or Pest write their own JUnit XML beside the recording.
// recording.cjs describes the form of a recording.
(static function () {
    $folder = getenv('GOAL_LOOP_RECORDINGS');
    $args = $_SERVER['argv'] ?? [''];
    $runsNoTests = preg_grep('/^--(version|help|list-|migrate-|generate-|init)/', $args);
    if (!$folder || $runsNoTests || !preg_match('/^(phpunit|pest|paratest)(-[\d.]+)?(\.phar)?$/', basename($args[0]))) {
        return;
    }
    // A test run that a test starts is not one of the project's.
    putenv('GOAL_LOOP_RECORDINGS');
    unset($_SERVER['GOAL_LOOP_RECORDINGS'], $_ENV['GOAL_LOOP_RECORDINGS']);
    // A report that the command asks for itself is read like any other.
    if (preg_grep('/^--log-junit/', $args)) {
        return;
    }
    $path = sprintf('%s/%d-%d', $folder, microtime(true) * 1000, getmypid());
    $header = ['runner' => 'phpunit', 'cwd' => getcwd(), 'args' => [], 'env' => (object) [], 'program' => $args[0], 'report' => "$path.xml"];
    file_put_contents("$path.jsonl", json_encode($header) . "\n");
    $_SERVER['argv'][] = "--log-junit=$path.xml";
})();
