// semver resolves a project's dependencies: for each range, the newest published version that satisfies it.
library({
  input({ random }) {
    const release = () => `${random.int(6)}.${random.int(20)}.${random.int(10)}`;
    const version = () => release() + random.pick(["", "", "", "-beta.2", "-rc.1+build.5"]);
    const range = () => random.pick([`^${release()}`, `~${release()}`, `>=${release()} <${release()} || 2.x`]);
    return random.list(1100, () => ({ published: random.list(60, version), wanted: range() }));
  },
  run(dependencies, { require, emit }) {
    const semver = require("semver");
    for (const { published, wanted } of dependencies) emit([semver.maxSatisfying(published, wanted), semver.rsort(published)[0]]);
  },
});
