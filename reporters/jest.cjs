exports.withReporter = (x) => x;
