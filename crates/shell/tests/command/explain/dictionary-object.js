const settings = { scale: 2, offset: 1, debug: true };
delete settings.debug; // finding: dictionary-object
const apply = (value) => value * settings.scale;
for (let i = 0; i < turns; i++) apply(i);

function finish(job) {
  delete job.scratch; // finding: dictionary-object
}
for (let i = 0; i < turns; i++) finish({ id: i, scratch: [], name: "job" });

const counts = {};
for (let i = 0; i < turns; i++) counts[`word${i % 100}`] = i; // finding: dictionary-object

const unused = { a: 1, b: 2 };
delete unused.a;
