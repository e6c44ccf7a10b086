const { existsSync } = require('node:fs');
const { join } = require('node:path');

/** Whether the package in `folder` has this version or a later one. A folder with no package has none. */
module.exports = function isAtLeast(folder, oldest) {
  const manifest = join(folder, 'package.json');
  return existsSync(manifest) && require(manifest).version?.localeCompare(oldest, 'en', { numeric: true }) >= 0;
};
