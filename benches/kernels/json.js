// JSON, both ways.

const users = (random) => random.users(2000);
const series = (random) => random.list(5000, (i) => [i, random.float()]);
const documents = (random) => random.list(100, () => ({ body: `${random.words(200)}\n"${random.words(100)}"` }));
const asText = (make) => (random) => JSON.stringify(make(random));

kernel("json-parse-small", (random) => random.users(300).map((user) => JSON.stringify(user)), (messages) => {
  let total = 0;
  for (const message of messages) total += JSON.parse(message).age;
  return total;
});

kernel("json-parse-large", asText(users), (text) => JSON.parse(text)[1500].address.zip);
kernel("json-parse-numbers", asText(series), (text) => JSON.parse(text)[4000][1]);
kernel("json-parse-strings", asText(documents), (text) => JSON.parse(text)[50].body.length);

kernel("json-stringify-small", (random) => random.users(300), (people) => {
  let length = 0;
  for (const person of people) length += JSON.stringify(person).length;
  return length;
});

kernel("json-stringify-large", users, (people) => JSON.stringify(people).length);
kernel("json-stringify-numbers", series, (points) => JSON.stringify(points).length);
kernel("json-stringify-strings", documents, (pages) => JSON.stringify(pages).length);

kernel("json-callbacks", (random) => random.users(200), (people) => {
  const text = JSON.stringify(people, (key, value) => (key === "tags" ? undefined : value), 2);
  return text.length + JSON.parse(text, (key, value) => (key === "age" ? value + 1 : value))[100].age;
});
